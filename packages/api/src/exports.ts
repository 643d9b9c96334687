export { CheatError, defineCheatcodes, definePrecompile } from '#cheatcodes'
export { type CheatvmConfig, defineConfig, defineInspector } from '#project'
export { type Comparison, compareSuites } from '#runner'
export {
  attach,
  createRuntime,
  type Hooks,
  type Runtime,
  type RuntimeOptions,
  verifyTest,
} from '#runtime'
export type * from './extension-types.ts'
