import { type Generator, MAX_LENGTH } from '../generator.ts'
import { isPlainText, type Knob, measure, replaceAt, valueAt } from '../knobs.ts'
import { bitLength, fits, type Input, listOf, type Value, wrap } from '../shapes.ts'
import type { Point } from './point.ts'

/** A new value for a knob. A number given to anything but a scalar is a new length. */
export interface Change {
  knob: Knob
  value: bigint | Uint8Array
}

/** Whether a scalar may take a value that was worked out from a comparison. */
export type Admission = (knob: Knob & { kind: 'scalar' }, value: bigint, point: Point) => boolean

export function rangeOf(knob: Knob): { min: bigint; max: bigint } {
  return knob.kind === 'scalar' ? knob.shape : { min: 0n, max: BigInt(MAX_LENGTH) }
}

/** Makes the inputs that changes lead to, and keeps them within what a test may be given. */
export class Changer {
  private readonly generator: Generator
  private readonly admits: Admission

  constructor(generator: Generator, admits: Admission) {
    this.generator = generator
    this.admits = admits
  }

  /** Undefined if the change is none, or is not allowed. */
  apply(from: Point, change: Change): Input | undefined {
    const current = valueAt(from.input, change.knob.path)
    const value = current === undefined ? undefined : this.valueFor(from, change, current)
    return value === undefined ? undefined : replaceAt(from.input, change.knob.path, value)
  }

  /** A step of one, which shows the slope. */
  near(knob: Knob): Change {
    const { min, max } = rangeOf(knob)
    const value = measure(knob.value)
    const goesUp = value === min || (value < max && this.generator.sources.random.chance(70))
    return { knob, value: value + (goesUp ? 1n : -1n) }
  }

  /** Another value altogether, which shows what division and masks hide from a small step. */
  far(knob: Knob): Change | undefined {
    if (knob.kind === 'list') return undefined
    if (knob.kind === 'blob')
      return { knob, value: this.generator.filler(knob.shape, knob.value.length) }
    const { random } = this.generator.sources
    const { shape, value } = knob
    const bits = Math.max(bitLength(value), random.chance(50) ? 96 : shape.bits)
    return { knob, value: wrap(shape, random.bits(Math.min(bits, shape.bits))) }
  }

  private valueFor(from: Point, { knob, value }: Change, current: Value): Value | undefined {
    const { generator } = this
    if (typeof value === 'bigint' && value === measure(current)) return undefined
    if (knob.kind === 'scalar') {
      const isInRange = typeof value === 'bigint' && fits(knob.shape, value)
      return isInRange && this.admits(knob, value, from) ? value : undefined
    }
    const length = Number(measure(value))
    if (length < 0 || length > MAX_LENGTH) return undefined
    if (knob.kind === 'list') {
      const { element } = knob.shape
      return listOf(length, (at) => (current as Input)[at] ?? generator.element(element))
    }
    const isAllowed = (bytes: Uint8Array): boolean => !knob.shape.isText || isPlainText(bytes)
    if (typeof value !== 'bigint') return isAllowed(value) ? value : undefined
    const filler = generator.filler(knob.shape, length)
    const resized = Buffer.concat([current as Uint8Array, filler], length)
    return isAllowed(resized) ? resized : filler
  }
}
