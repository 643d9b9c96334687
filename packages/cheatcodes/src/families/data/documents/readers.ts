import { encodeAbi } from '../../../abi/encode.ts'
import { type AbiType, type AbiValue, parseAbiType } from '../../../abi/types.ts'
import { CheatError } from '../../../cheat-error.ts'
import type { Cheat, DeclareCheat } from '../../../define.ts'
import { quote } from '../../../format/values.ts'
import type { SolidityValue } from '../../../signature-types.ts'
import { SCALAR_TYPES } from '../scalar-types.ts'
import { encodeInferred } from './inferred-values.ts'
import type { JsonValue } from './json-value.ts'
import { select } from './select.ts'
import { resolveType } from './type-description.ts'
import { jsonAs } from './typed-values.ts'

const REMEMBERED_DOCUMENTS = 4

type Parse = (text: string) => JsonValue

export interface DocumentFormat {
  /** As it appears in the names of cheatcodes. */
  readonly name: 'Json' | 'Toml'
  readonly parameter: 'json' | 'toml'
  readonly parse: Parse
}

/** Tests read one text key by key, and fuzz runs read it again. The documents must not be changed. */
export function rememberingRecent(parse: Parse): Parse {
  const recent: { text: string; document: JsonValue }[] = []
  return (text) => {
    const known = recent.find((entry) => entry.text === text)
    if (known) return known.document
    const document = parse(text)
    if (recent.unshift({ text, document }) > REMEMBERED_DOCUMENTS) recent.pop()
    return document
  }
}

function valueAt(document: JsonValue, key: string, type: AbiType, fallback?: AbiValue): AbiValue {
  const [value, other] = select(document, key)
  if (value === undefined && fallback !== undefined) return fallback
  if (value === undefined || other !== undefined) {
    throw new CheatError(`path ${quote(key)} must return exactly one JSON value`)
  }
  return jsonAs(value, type)
}

function keysAt(document: JsonValue, key: string): string[] {
  const values = select(document, key)
  if (values.length !== 1) {
    throw new CheatError(`key ${quote(key)} must return exactly one JSON object`)
  }
  if (values[0] instanceof Map) return [...values[0].keys()]
  throw new CheatError(`JSON value at ${quote(key)} is not an object`)
}

/** The cheatcodes that read a document, which are the same for JSON and TOML. */
export function declareReaders<State>(
  cheat: DeclareCheat<State>,
  { name, parameter, parse }: DocumentFormat,
): Cheat<State>[] {
  const format = name.toUpperCase()
  const encodedAt = (text: string, key: string, type: AbiType): Uint8Array =>
    encodeAbi([{ name: '', type }], [valueAt(parse(text), key, type)])
  const typedReaders = SCALAR_TYPES.flatMap((scalar) => [
    scalar,
    { name: `${scalar.name}Array`, type: `${scalar.type}[]` } as const,
  ])
  return [
    cheat(
      `keyExists${name}(string ${parameter}, string key) view returns (bool)`,
      `Tells whether a key selects anything in a ${format} text.`,
      (_, [text, key]) => select(parse(text), key).length > 0,
    ),
    cheat(
      `parse${name}(string ${parameter}) pure returns (bytes abiEncodedData)`,
      `ABI-encodes a ${format} text, guessing the type of each value.`,
      ({ settings }, [text]) => encodeInferred([parse(text)], settings),
    ),
    cheat(
      `parse${name}(string ${parameter}, string key) pure returns (bytes abiEncodedData)`,
      `ABI-encodes what a key selects in a ${format} text, guessing the type of each value.`,
      ({ settings }, [text, key]) => encodeInferred(select(parse(text), key), settings),
    ),
    ...typedReaders.flatMap(({ name: typeName, type }) => [
      cheat(
        `parse${name}${typeName}(string ${parameter}, string key) pure returns (${type})`,
        `Reads the value at a key of a ${format} text as \`${type}\`.`,
        (_, [text, key]) =>
          valueAt(parse(text), key, parseAbiType({ type })) as SolidityValue<typeof type>,
      ),
      cheat(
        `parse${name}${typeName}(string ${parameter}, string key, ${type} defaultValue) pure returns (${type})`,
        `Reads the value at a key of a ${format} text as \`${type}\`, or gives \`defaultValue\` if there is none.`,
        (_, [text, key, fallback]) =>
          valueAt(parse(text), key, parseAbiType({ type }), fallback) as SolidityValue<typeof type>,
      ),
    ]),
    cheat(
      `parse${name}Keys(string ${parameter}, string key) pure returns (string[] keys)`,
      `Lists the keys of the object at a key of a ${format} text, in their written order.`,
      (_, [text, key]) => keysAt(parse(text), key),
    ),
    cheat(
      `parse${name}Type(string ${parameter}, string typeDescription) pure returns (bytes)`,
      `ABI-encodes a ${format} text as a Solidity type or an EIP-712 struct.`,
      ({ settings }, [text, type]) => encodedAt(text, '$', resolveType(type, settings)),
    ),
    cheat(
      `parse${name}Type(string ${parameter}, string key, string typeDescription) pure returns (bytes)`,
      `ABI-encodes the value at a key of a ${format} text as a Solidity type or an EIP-712 struct.`,
      ({ settings }, [text, key, type]) => encodedAt(text, key, resolveType(type, settings)),
    ),
    cheat(
      `parse${name}TypeArray(string ${parameter}, string key, string typeDescription) pure returns (bytes)`,
      `ABI-encodes the value at a key of a ${format} text as an array of the described type.`,
      ({ settings }, [text, key, type]) => {
        const element = resolveType(type, settings)
        return encodedAt(text, key, { kind: 'array', element, length: undefined })
      },
    ),
  ]
}
