export {
  InputError,
  listOf,
  mismatch,
  objectOf,
  optional,
  type Reader,
  readAddress,
  readData,
  readHash,
  readQuantity,
} from '../../evm/src/index.ts'
