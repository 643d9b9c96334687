// The TypeScript types of a cheatcode's arguments and result, inferred from its signature. They
// follow the grammar of signature.ts.

import type { Address, Hex } from '../../evm/src/index.ts'

/** Handlers receive one exact form of each type, and may return a few more. */
type Direction = 'argument' | 'result'

type Trim<Text extends string> = Text extends `${' ' | '\n'}${infer Rest}`
  ? Trim<Rest>
  : Text extends `${infer Rest}${' ' | '\n'}`
    ? Trim<Rest>
    : Text

type Split<Text extends string, Separator extends string> =
  Trim<Text> extends ''
    ? []
    : Text extends `${infer Head}${Separator}${infer Tail}`
      ? [Trim<Head>, ...Split<Tail, Separator>]
      : [Trim<Text>]

type TypeOf<Parameter> = Parameter extends `${infer Type} ${string}` ? Type : Parameter
type NameOf<Parameter extends string> = Parameter extends `${string} ${infer Rest}`
  ? NameOf<Rest>
  : Parameter

type StructBody<
  Name extends string,
  Declaration,
> = Declaration extends `struct ${Name} {${infer Body}}` ? Body : never

type Elementary<Type, Way extends Direction> = Type extends 'address'
  ? Address
  : Type extends 'bool'
    ? boolean
    : Type extends 'string'
      ? string
      : Type extends `bytes${number | ''}`
        ? Hex | (Way extends 'result' ? Uint8Array : never)
        : bigint | (Way extends 'result' ? number : never)

type Struct<Body extends string, Types extends string, Way extends Direction> = {
  [Field in Split<Body, ';'>[number] as NameOf<Field>]: Value<TypeOf<Field>, Types, Way>
}

type List<Element, Way extends Direction> = Way extends 'result' ? readonly Element[] : Element[]

type Value<
  Type,
  Types extends string,
  Way extends Direction,
> = Type extends `${infer Base}[${string}]${infer Rest}`
  ? List<Value<`${Base}${Rest}`, Types, Way>, Way>
  : Type extends string
    ? [StructBody<Type, Types>] extends [never]
      ? Elementary<Type, Way>
      : Struct<StructBody<Type, Types>, Types, Way>
    : never

type Values<Parameters, Types extends string, Way extends Direction> = {
  [Index in keyof Parameters]: Value<TypeOf<Parameters[Index]>, Types, Way>
}

type Inputs<Signature> = Signature extends `${string}(${infer List})${string}`
  ? Split<List, ','>
  : never
type Outputs<Signature> = Signature extends `${string} returns (${infer List})`
  ? Split<List, ','>
  : []

type Returned<Signature, Types extends string, Way extends Direction> =
  Outputs<Signature> extends []
    ? // biome-ignore lint/suspicious/noConfusingVoidType: a handler with no return statement
      void
    : Outputs<Signature> extends [infer Only]
      ? Value<TypeOf<Only>, Types, Way>
      : Readonly<Values<Outputs<Signature>, Types, Way>>

/** The decoded arguments that a handler receives. */
export type ArgumentsOf<Signature extends string, Types extends string = never> = Values<
  Inputs<Signature>,
  Types,
  'argument'
>

/** What a handler returns: nothing, one value, or a tuple of several. */
export type ResultOf<Signature extends string, Types extends string = never> = Returned<
  Signature,
  Types,
  'result'
>

/** The type of one value, such as `SolidityValue<'Wallet', typeof WALLET>`. */
export type SolidityValue<Type extends string, Types extends string = never> = Value<
  Type,
  Types,
  'argument'
>
