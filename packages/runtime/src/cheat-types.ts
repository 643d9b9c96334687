// The types of `runtime.cheats`. They are as generous about arguments as ethers and viem are.

import type { ArgumentsOf, Family } from '#cheatcodes'
import type { Hex } from '#evm'

/** An address in any case, or an ethers signer or contract. */
export type AddressLike = string | { getAddress(): Promise<string> }
/** Hex text or bytes. */
export type BytesLike = string | Uint8Array
export type IntegerLike = bigint | number

type Loosened<Value> = Value extends bigint
  ? IntegerLike
  : Value extends Hex
    ? AddressLike | BytesLike
    : Value extends object
      ? { readonly [Key in keyof Value]: Loosened<Value[Key]> }
      : Value

type Unwrapped<Values> = Values extends [infer Only] ? Only : Values

type ResultOf<Signature, Types extends string> = Signature extends `${string} returns ${infer List}`
  ? Unwrapped<ArgumentsOf<List, Types>>
  : undefined

type Method<Signature extends string, Types extends string> =
  Loosened<ArgumentsOf<Signature, Types>> extends infer Arguments extends readonly unknown[]
    ? (...args: Arguments) => Promise<ResultOf<Signature, Types>>
    : never

type Methods<Each> =
  Each extends Family<infer _State, infer Types, infer Signature>
    ? Signature extends `${infer Name}(${string}`
      ? Record<Name, Method<Signature, Types>>
      : never
    : never

/** An intersection of functions is how TypeScript spells overloads. */
type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never

/** A method for each cheatcode of a union of families. */
export type CheatsOf<Families> = Intersection<Methods<Families>>
