export { run } from './interpreter'
export { keccak } from './keccak'
export { discardBlocks, markJumpDestinations } from './translator'
