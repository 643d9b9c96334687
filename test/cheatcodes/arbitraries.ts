import fc from 'fast-check'
import { toHex } from '#evm'
import { hasNamedFields } from '../../packages/cheatcodes/src/abi/types.ts'

const hexOfSize = (minLength, maxLength) => fc.uint8Array({ minLength, maxLength }).map(toHex)

/** Values of an ABI type, in the form that the decoder gives. */
export function valuesOf(type, text = fc.string({ unit: 'binary', maxLength: 40 })) {
  switch (type.kind) {
    case 'uint':
      return fc.oneof(fc.bigInt(0n, 40n), fc.bigInt(0n, (1n << BigInt(type.bits)) - 1n))
    case 'int':
      return fc.bigInt(-(1n << BigInt(type.bits - 1)), (1n << BigInt(type.bits - 1)) - 1n)
    case 'bool':
      return fc.boolean()
    case 'address':
      return hexOfSize(20, 20)
    case 'fixedBytes':
      return hexOfSize(type.size, type.size)
    case 'bytes':
      return hexOfSize(0, 70)
    case 'string':
      return text
    case 'array': {
      const lengths = { minLength: type.length ?? 0, maxLength: type.length ?? 3 }
      return fc.array(valuesOf(type.element, text), lengths)
    }
    case 'tuple': {
      const members = fc.tuple(...type.fields.map((field) => valuesOf(field.type, text)))
      if (!hasNamedFields(type.fields)) return members
      return members.map((values) =>
        Object.fromEntries(type.fields.map(({ name }, index) => [name, values[index]])),
      )
    }
  }
}

export function argumentsOf(fields, text) {
  return fc.tuple(...fields.map(({ type }) => valuesOf(type, text)))
}

/** Parameter lists as people write them, with inline tuples and nested arrays. */
export const parameterLists = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.constantFrom('address', 'bool', 'bytes', 'string', 'uint', 'int'),
      fc.integer({ min: 1, max: 32 }).chain((size) => {
        return fc.constantFrom(`bytes${size}`, `uint${size * 8}`, `int${size * 8}`)
      }),
    ),
    fc.tuple(tie('type'), fc.constantFrom('[]', '[1]', '[2]')).map((parts) => parts.join('')),
    tie('list').map((list) => `(${list})`),
  ),
  list: fc
    .tuple(fc.array(tie('type'), { minLength: 1, maxLength: 3 }), fc.boolean())
    .map(([types, isNamed]) => types.map((type, at) => (isNamed ? `${type} m${at}` : type)))
    .map((parameters) => parameters.join(', ')),
})).list
