// The types that generated files refer to.

export type { Indexed } from 'ethers'
export type {
  AddressInput,
  AddressLike,
  BytesLike,
  ConstructorArguments,
  ContractOf,
  Decoded,
  EventTypes,
  IntegerInput,
  IntegerLike,
  Method,
  TypedContract,
  TypedEventLog,
} from '#runtime'
