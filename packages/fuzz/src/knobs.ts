import { isUtf8 } from 'node:buffer'
import { asBuffer } from '#evm'
import {
  type Blob,
  type Input,
  type List,
  memberOf,
  type Scalar,
  type Shape,
  type Tuple,
  type Value,
} from './shapes.ts'

/** A part of an input that can change on its own: a scalar, bytes, a string or an array's length. */
export type Knob = { readonly path: readonly number[] } & (
  | { readonly kind: 'scalar'; readonly shape: Scalar; readonly value: bigint }
  | { readonly kind: 'blob'; readonly shape: Blob; readonly value: Uint8Array }
  | { readonly kind: 'list'; readonly shape: List; readonly value: Input }
)

/** Outer parts come before those inside them. Of a long array it takes the first and the last. */
export function knobsOf(shape: Tuple, input: Input, maxElements = Infinity): Knob[] {
  const knobs: Knob[] = []
  const visit = (part: Shape, value: Value, path: number[]): void => {
    const isKnob = part.kind !== 'tuple' && (part.kind !== 'list' || part.length === undefined)
    if (isKnob) knobs.push({ kind: part.kind, shape: part, value, path } as Knob)
    if (part.kind !== 'tuple' && part.kind !== 'list') return
    const members = value as Input
    for (let index = 0; index < members.length; index++) {
      if (part.kind === 'list' && index >= maxElements) index = members.length - 1
      visit(memberOf(part, index), members[index] as Value, [...path, index])
    }
  }
  visit(shape, input, [])
  return knobs
}

export function replaceAt(input: Input, path: readonly number[], value: Value, level = 0): Input {
  const index = path[level] ?? 0
  const isLast = level + 1 >= path.length
  const changed = input.slice()
  changed[index] = isLast ? value : replaceAt(input[index] as Input, path, value, level + 1)
  return changed
}

/** Undefined if an array has become too short to hold it. */
export function valueAt(input: Input, path: readonly number[]): Value | undefined {
  let value: Value | undefined = input
  for (let level = 0; level < path.length; level++)
    value = (value as Input)?.[path[level] as number]
  return value
}

/** A scalar's value, and the length of anything else. */
export function measure(value: Value): bigint {
  return typeof value === 'bigint' ? value : BigInt(value.length)
}

/** Whether forge could have made this string. Suites rely on its being printable and trimmed. */
export function isPlainText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !/^\s|\p{Cc}|\s$/u.test(asBuffer(bytes).toString())
}
