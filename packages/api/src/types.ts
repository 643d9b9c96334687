// The types of contracts, and those that the file from `cheatvm generate` refers to.

export type { Indexed } from 'ethers'
export type {
  AddressInput,
  AddressLike,
  BytesLike,
  ConstructorArguments,
  ContractOf,
  Decoded,
  EventTypes,
  FactoryOf,
  IntegerInput,
  IntegerLike,
  Method,
  TypedContract,
  TypedEventLog,
} from '#runtime'
