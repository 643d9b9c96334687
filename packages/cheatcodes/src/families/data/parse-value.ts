import { Buffer } from 'node:buffer'
import { type AbiType, type AbiValue, canonicalType, parseAbiType } from '../../abi/types.ts'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import type { SolidityValue } from '../../signature-types.ts'
import type { ScalarType } from './scalar-types.ts'
import { showPlace } from './scanner.ts'
import { ValueReader, ValueSyntaxError } from './value-reader.ts'

const KINDS_WRITTEN_IN_HEX: readonly AbiType['kind'][] = ['uint', 'int', 'fixedBytes', 'bytes']

/** A type as forge's messages name it. */
export function describeType(type: AbiType): string {
  if (type.kind === 'array') return `${describeType(type.element)}[${type.length ?? ''}]`
  if (type.kind !== 'tuple') return canonicalType(type)
  const members = type.fields.map((field) => describeType(field.type))
  return `(${members.join(',')}${members.length === 1 ? ',' : ''})`
}

/** The offending line with a caret under the position. */
function pointAt(text: string, position: number): string {
  if (text.includes('\n')) return showPlace(text, position)
  return `${text}\n${' '.repeat(Buffer.byteLength(text.slice(0, position)))}^`
}

/** Reads a value from text, as `vm.parseUint` and its kin do. Tuples come back as arrays. */
export function parseValue(text: string, type: AbiType): AbiValue {
  if (type.kind === 'bool' && /^(?:true|false|0|1)$/i.test(text)) return /^[t1]/i.test(text)
  try {
    return new ValueReader(text).readAll(type)
  } catch (error) {
    if (!(error instanceof ValueSyntaxError)) throw error
    const reason =
      KINDS_WRITTEN_IN_HEX.includes(type.kind) && /^[\da-f]*$/i.test(text)
        ? 'missing hex prefix ("0x") for hex string'
        : `parser error:\n${pointAt(text, error.position)}\n${error.message}`
    throw new CheatError(
      `failed parsing ${quote(text)} as type \`${describeType(type)}\`: ${reason}`,
    )
  }
}

export function parseScalar<Type extends ScalarType>(
  text: string,
  type: Type,
): SolidityValue<Type> {
  return parseValue(text, parseAbiType({ type })) as SolidityValue<Type>
}
