// Opens a project: its settings, the user's extensions, and a chain that is set up from them.

export { FORGE_VERSIONS } from '#cheatcodes'
export { artifactOf, buildSettings, testSettings } from './chain/cheat-settings.ts'
export { installCreate2Deployer } from './chain/create2-deployer.ts'
export { gasLimitOf, hardforkOf } from './chain/environment.ts'
export { openChain, type SharedMemory } from './chain/open.ts'
export { Pacer } from './chain/pacer.ts'
export { allocateVariables } from './chain/shared-variables.ts'
export {
  type ContractFunction,
  findFunction,
  functionName,
  signaturesNamed,
  tryFindFunction,
} from './contract-functions.ts'
export { containLoops, containUsersCode } from './extensions/contain.ts'
export { type CheatvmConfig, defineConfig } from './extensions/define-config.ts'
export * from './extensions/define-inspector.ts'
export * from './extensions/findings.ts'
export {
  CONFIG_FILES,
  checkSettings,
  type Extensions,
  loadExtensions,
  provideEntry,
} from './extensions/load.ts'
export { usersStack } from './extensions/stack.ts'
export {
  chooseForge,
  describeChoice,
  type ForgeChoice,
  followForge,
  withForgeRules,
} from './forge-version.ts'
export { linkedLibraries, placeLibraries, relink, type SaltedLibrary } from './libraries.ts'
export { printable, printableLines } from './printable.ts'
export { patternMatcher } from './rust-regex.ts'
export { isDependency, isTestFile } from './source-kinds.ts'
