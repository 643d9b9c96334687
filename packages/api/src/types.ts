// The types that generated files, and the declarations of a package of extensions, refer to.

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
