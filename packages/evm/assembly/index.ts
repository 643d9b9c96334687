export { countBranches, identifyCode, resetBranches, setBranchLogging } from './branches'
export { openMessage, openPlainMessage, reserveReturnData, resume, run } from './calls'
export { countDiscoveries, startCoverage } from './coverage'
// The host does not call these. Exporting keeps them from being inlined into the opcode loop.
export { addModulo, multiplyModulo, signedDivide, signedModulo } from './division'
export {
  beginTrace,
  countEntries,
  endTrace,
  packTrace,
  resetProbes,
  setInstrumenting,
  setTracing,
  switchContext,
} from './feedback'
export { interpret } from './interpreter'
export { keccak } from './keccak'
export { runMetered } from './metered'
export { listConstants } from './pushes'
export { hashPair } from './recent-hashes'
export { getPricedRevision, setPricedRevision, setRevisions } from './rules'
export * from './state/index'
export { discardBlocks, markJumpDestinations, translateBlock, translateOpcode } from './translator'
export { countZeros } from './zeros'
