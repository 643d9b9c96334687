export { countDiscoveries, startCoverage } from './coverage'
export {
  beginTrace,
  countEntries,
  countPreimages,
  endTrace,
  resetProbes,
  setInstrumenting,
  setTracing,
} from './feedback'
export { run } from './interpreter'
export { keccak } from './keccak'
export { discardBlocks, markJumpDestinations } from './translator'
