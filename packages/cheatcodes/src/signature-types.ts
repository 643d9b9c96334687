// The TypeScript types of a cheatcode's arguments and result, inferred from its signature. They
// follow the grammar of signature.ts.

import type { Address, Hex } from '#evm'

/** Handlers receive one exact form of each type, and may return a few more. */
type Direction = 'argument' | 'result'

type Space = ' ' | '\n' | '\r' | '\t'

type Trim<Text extends string> = Text extends `${Space}${infer Rest}`
  ? Trim<Rest>
  : Text extends `${infer Rest}${Space}`
    ? Trim<Rest>
    : Text

/** Whether every parenthesis in the text is closed. */
type IsClosed<Text extends string> = Text extends `${infer Before}(${infer After}`
  ? After extends `${infer Inner})${infer Rest}`
    ? IsClosed<`${Before}${Inner}${Rest}`>
    : false
  : true

/** The text before and after the first `Mark` that stands outside parentheses. */
type Cut<
  Text extends string,
  Mark extends string,
  Skipped extends string = '',
> = Text extends `${infer Head}${Mark}${infer Tail}`
  ? IsClosed<`${Skipped}${Head}`> extends true
    ? [`${Skipped}${Head}`, Tail]
    : Cut<Tail, Mark, `${Skipped}${Head}${Mark}`>
  : [`${Skipped}${Text}`, '']

type Split<Text extends string, Separator extends string, Items extends string[] = []> =
  Trim<Text> extends ''
    ? Items
    : Cut<Text, Separator> extends [infer Head extends string, infer Tail extends string]
      ? Split<Tail, Separator, [...Items, Trim<Head>]>
      : never

type TypeOf<Parameter> = Parameter extends string ? Cut<Parameter, ' '>[0] : never

type WithoutLocation<Words> = Words extends `${'calldata' | 'memory'}${'' | ` ${string}`}`
  ? Cut<Words, ' '>[1]
  : Words

/** Empty for a parameter that has no name. */
type NameOf<Parameter> = Parameter extends string ? WithoutLocation<Cut<Parameter, ' '>[1]> : never

type StructBody<
  Name extends string,
  Declaration,
> = Declaration extends `${string}struct ${Name} {${infer Body}}${string}` ? Body : never

type Elementary<Type, Way extends Direction> = Type extends 'address'
  ? Address
  : Type extends 'bool'
    ? boolean
    : Type extends 'string'
      ? string
      : Type extends `bytes${number | ''}`
        ? Hex | (Way extends 'result' ? Uint8Array : never)
        : bigint | (Way extends 'result' ? number : never)

type Sequence<Items, Way extends Direction> = Way extends 'result' ? Readonly<Items> : Items

/** An object when every member has a name, and else an array. */
type Tuple<Members extends string[], Types extends string, Way extends Direction> =
  '' extends NameOf<Members[number]>
    ? Sequence<Values<Members, Types, Way>, Way>
    : { [Member in Members[number] as NameOf<Member>]: Value<TypeOf<Member>, Types, Way> }

/** A fixed array of up to 32 elements has its length in its type. */
type Repeat<Element, Length, Items extends Element[] = []> = `${Items['length']}` extends Length
  ? Items
  : Items['length'] extends 32
    ? Element[]
    : Repeat<Element, Length, [...Items, Element]>

type Arrays<
  Element,
  Brackets,
  Way extends Direction,
> = Brackets extends `[${infer Length}]${infer Rest}`
  ? Arrays<Sequence<Length extends '' ? Element[] : Repeat<Element, Length>, Way>, Rest, Way>
  : Element

type Named<Name extends string, Types extends string, Way extends Direction> = [
  StructBody<Name, Types>,
] extends [never]
  ? Elementary<Name, Way>
  : Tuple<Split<StructBody<Name, Types>, ';'>, Types, Way>

type Value<Type, Types extends string, Way extends Direction> = Type extends `(${infer Rest}`
  ? Cut<Rest, ')'> extends [infer Members extends string, infer Brackets]
    ? Arrays<Tuple<Split<Members, ','>, Types, Way>, Brackets, Way>
    : never
  : Type extends `${infer Name}[${infer Rest}`
    ? Arrays<Named<Name, Types, Way>, `[${Rest}`, Way>
    : Named<Type & string, Types, Way>

type Values<Parameters, Types extends string, Way extends Direction> = {
  [Index in keyof Parameters]: Value<TypeOf<Parameters[Index]>, Types, Way>
}

/** The items between the first opening parenthesis and the one that closes it. */
type FirstList<Text> = Text extends `${string}(${infer Rest}` ? Split<Cut<Rest, ')'>[0], ','> : []

type Inputs<Signature> = FirstList<Signature>
type Outputs<Signature> = Signature extends `${string}(${infer Rest}`
  ? FirstList<Cut<Rest, ')'>[1]>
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
