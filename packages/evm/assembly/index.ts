export {
  beginTrace,
  countEntries,
  countPreimages,
  endTrace,
  startFeedback,
  stopFeedback,
} from './feedback'
export { run } from './interpreter'
export { keccak } from './keccak'
export { discardBlocks, markJumpDestinations } from './translator'
