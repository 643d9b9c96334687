export { CheatError, defineCheatcodes, definePrecompile } from '#cheatcodes'
export { type CheatvmConfig, defineConfig, defineInspector } from '#project'
export { type Comparison, compareSuites } from '#runner'
export {
  attach,
  type CallTrace,
  createRuntime,
  type Hooks,
  type Runtime,
  type RuntimeOptions,
  type TraceCall,
  type TraceLog,
  verifyTest,
} from '#runtime'
export type * from './extension-types.ts'
