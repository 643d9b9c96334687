export { decodeAbi, selectorOf, wordAt } from './abi/decode.ts'
export { encodeAbi } from './abi/encode.ts'
export * from './abi/types.ts'
export {
  CHEATS_ADDRESS,
  CONSOLE_ADDRESS,
  DEFAULT_CREATE2_DEPLOYER,
  DEFAULT_SENDER,
  VM_ADDRESS,
} from './addresses.ts'
export { CheatError, encodeCheatcodeError } from './cheat-error.ts'
export { checkedHooks, HOOK_NAMES } from './checked-hooks.ts'
export { DEFAULT_HANDLER_TIMEOUT_SECONDS } from './deadline.ts'
export * from './define.ts'
export type { Dispatcher } from './dispatcher.ts'
export { findSimilarCode } from './families/data/similar-code.ts'
export { encodeBareText } from './families/evm/calls.ts'
export {
  HARDFORK_OF_FORKS,
  hasFailedAssertion,
  installBlockHistory,
  isAssumeRejection,
  recordDeployment,
  recordedSnapshots,
  serveBlockHistory,
  skipReason,
  stateSnapshots,
  storageCallbacks,
  takeBackDeals,
  type Unmet,
  unmetExpectation,
} from './families/evm/index.ts'
export { mockCall } from './families/evm/mock-call.ts'
export { mockFunction } from './families/evm/mock-function.ts'
export * from './families/evm/outside-calls.ts'
export { pranks } from './families/evm/prank.ts'
export { inRevmsWords } from './families/evm/transaction-faults.ts'
export { arbSys, remoteChainAt, watchArbSys } from './families/fork/index.ts'
export { labels } from './families/utility/labels.ts'
export { random } from './families/utility/random.ts'
export { testLogs } from './families/utility/test-logs.ts'
export * from './forge-rules.ts'
export { findConsoleEntry } from './format/console.ts'
export { fieldsOf, hashSignature, tryDecode } from './format/decoding.ts'
export { decodeLog, decodeLogs } from './format/logs.ts'
export { type AbiItem, RevertDecoder } from './format/revert.ts'
export {
  absolute,
  formatRawValue,
  formatRawValues,
  formatValue,
  formatValues,
} from './format/values.ts'
export { generateCustomCheatcodes } from './generate/custom.ts'
export { generateInterface } from './generate/solidity.ts'
export { checkCheatcodes, installCheatcodes } from './install.ts'
export { definePrecompile } from './precompiles/define.ts'
export type * from './precompiles/types.ts'
export { handlesSecrets, secretLabel } from './secrets/noting.ts'
export { Secrets } from './secrets/secrets.ts'
export type { Artifact, CheatSettings } from './settings.ts'
export type { ArgumentsOf } from './signature-types.ts'
export { formatSelector, type TableEntry } from './table.ts'
