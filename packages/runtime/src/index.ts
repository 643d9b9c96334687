// A development chain for TypeScript: its blocks, provider and contracts, and `attach`.

export type { TraceCall, TraceLog } from '#analysis'
export { type Artifact, type Artifacts, artifactsOf } from './artifacts.ts'
export { attach } from './attach.ts'
export type { AddressLike, BytesLike, CheatsOf, IntegerLike } from './cheat-types.ts'
export type * from './contract-types.ts'
export { createRuntime, loadClient, startInDialect } from './create.ts'
export type { CallTrace } from './explain/call-trace.ts'
export { solidityFramesOf } from './explain/stacks.ts'
export { verifyTest } from './loose-ends.ts'
export { originOf } from './origins.ts'
export { hookIntoTests } from './test-hooks.ts'
export type { Hooks, Runtime, RuntimeOptions } from './types.ts'
