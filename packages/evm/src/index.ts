export { type AttachedHost, attachHost } from './attach/host.ts'
export type { Backend, CheatAddress, CheatService } from './backends/service.ts'
export * from './bytes.ts'
export {
  Chain,
  type ChainOptions,
  type EngineName,
  type Mark,
  type TransactionResult,
  type UnsignedRequest,
} from './chain.ts'
export * from './crypto/addresses.ts'
export { invert } from './crypto/modular.ts'
export { P256_ORDER, p256PublicKeyOf } from './crypto/p256.ts'
export * from './crypto/secp256k1.ts'
export type { Branches, Jump } from './engine/branches.ts'
export * from './engine/feedback.ts'
export { markerAt, markerLiteral, type Paths } from './engine/markers.ts'
export { Opcode, pushSize } from './engine/opcodes.ts'
export {
  type BlockValues,
  type CheatedFees,
  defaultTransactionValues,
  isRecentBlock,
  showFees,
  type TransactionValues,
} from './environment.ts'
export * from './fork/index.ts'
export * from './hardfork.ts'
export type { Host } from './host.ts'
export * from './input.ts'
export type * from './inspector.ts'
export { EVERY_DEPTH, NO_DEPTH, type Subscription } from './inspector-list.ts'
export type * from './machine.ts'
export * from './maybe-promise.ts'
export type { Precompile } from './precompiles/custom.ts'
export { remember } from './remember.ts'
export { findConstants, keccak256 } from './scan.ts'
export { delegateOf } from './state/code.ts'
export type { Footprint } from './state/footprint.ts'
export type { Draft } from './state/ledger.ts'
export { fromCount } from './state/words.ts'
export * from './transaction/authorization.ts'
export { blobBaseFeeOf } from './transaction/blob-fee.ts'
export * from './transaction/fault.ts'
export * from './transaction/fields.ts'
export * from './transaction/signed.ts'
export * from './transaction/types.ts'
export {
  type SlotState,
  type Snapshot,
  StateMiss,
  type World,
  type WriteOptions,
  whenLoaded,
} from './world.ts'
