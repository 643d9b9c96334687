export { countDiscoveries, startCoverage } from './coverage'
export {
  beginTrace,
  countEntries,
  countPreimages,
  endTrace,
  setTracing,
  startFeedback,
  stopFeedback,
} from './feedback'
export { run } from './interpreter'
export { keccak } from './keccak'
export { discardBlocks, markJumpDestinations } from './translator'
