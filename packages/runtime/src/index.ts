// A development chain for TypeScript: its blocks, provider and contracts, and `attach`.

export type { TraceCall, TraceLog } from '#analysis'
export { attach } from './attach.ts'
export type { AddressLike, BytesLike, CheatsOf, IntegerLike } from './cheat-types.ts'
export type * from './contract-types.ts'
export type { Artifact } from './contracts.ts'
export { solidityFramesOf } from './explain/stacks.ts'
export { loadClient } from './load-client.ts'
export { adoptCheck, verifyTest } from './loose-ends.ts'
export { originOf } from './origins.ts'
export { createRuntime, type Started, startInDialect } from './start.ts'
export { hookIntoTests } from './test-hooks.ts'
export type { CallTrace, Hooks, Runtime, RuntimeOptions } from './types.ts'
