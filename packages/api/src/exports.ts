export { type CheatContext, CheatError, defineCheatcodes, type Family } from '#cheatcodes'
export type { Address, Call, Hex, Outcome } from '#evm'
export { type CheatvmConfig, defineConfig, definePrecompile } from '#project'
export { type Comparison, compareSuites } from '#runner'
export {
  attach,
  createRuntime,
  type Hooks,
  type Runtime,
  type RuntimeOptions,
  verifyTest,
} from '#runtime'
