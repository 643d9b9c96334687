// The events and errors that a precompile declares.

import { Buffer } from 'node:buffer'
import { keccak256 } from '#evm'
import { encodeAbi } from '../abi/encode.ts'
import { readBytes } from '../checked-values.ts'
import { hashSignature } from '../format/decoding.ts'
import type { Parameter, SignatureParser } from '../signature.ts'

const MAX_INDEXED = 3
const INDEXED = / indexed\b/g
/** The parser knows no `indexed`, so the word travels in the parameter's name. */
const MARK = '$indexed$'

export interface Declaration {
  readonly name: string
  readonly inputs: readonly (Parameter & { readonly isIndexed: boolean })[]
}

/** Throws a TypeError for a declaration that cannot be read. */
export function readDeclarations(
  parser: SignatureParser,
  kind: 'event' | 'error',
  texts: readonly string[],
): Map<string, Declaration> {
  const declarations = new Map<string, Declaration>()
  for (const text of texts) {
    const fault = (reason: string): Error =>
      new TypeError(`cannot read the ${kind} "${text}": ${reason}.`)
    const plain = parser.parse(text.replace(INDEXED, ''))
    const marked = parser.parse(text.replace(/ indexed\b ?/g, ` ${MARK}`))
    const inputs = plain.inputs.map((input, index) => ({
      ...input,
      isIndexed: marked.inputs[index]?.name.startsWith(MARK) === true,
    }))
    const indexed = inputs.filter(({ isIndexed }) => isIndexed)
    if (plain.mutability || plain.outputs.length > 0) throw fault('it must end with its parameters')
    if (indexed.length > (kind === 'event' ? MAX_INDEXED : 0))
      throw fault('only an event can have indexed parameters, and three at most')
    if (indexed.some(({ type }) => type.kind === 'array' || type.kind === 'tuple'))
      throw fault('an array or struct cannot be indexed here. Emit such a log with `log`')
    if (declarations.has(plain.name)) throw fault(`another ${kind} has that name. Rename one`)
    declarations.set(plain.name, { name: plain.name, inputs })
  }
  return declarations
}

function topicOf(input: Parameter, value: unknown): Uint8Array {
  // Encoding also checks the value of a type whose topic is a hash.
  const encoded = encodeAbi([input], [value])
  if (input.type.kind === 'string') return keccak256(Buffer.from(value as string))
  return input.type.kind === 'bytes' ? keccak256(readBytes(value, input.name)) : encoded
}

export function encodeEvent(
  { name, inputs }: Declaration,
  args: readonly unknown[],
): [topics: Uint8Array[], data: Uint8Array] {
  const topics = inputs.flatMap((input, at) => (input.isIndexed ? [topicOf(input, args[at])] : []))
  const data = encodeAbi(
    inputs.filter(({ isIndexed }) => !isIndexed),
    args.filter((_, at) => !inputs[at]?.isIndexed),
  )
  return [[hashSignature(name, inputs), ...topics], data]
}

export function encodeError({ name, inputs }: Declaration, args: readonly unknown[]): Uint8Array {
  return encodeAbi(inputs, args, hashSignature(name, inputs).subarray(0, 4))
}
