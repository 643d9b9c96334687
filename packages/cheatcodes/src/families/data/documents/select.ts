import { CheatError } from '../../../cheat-error.ts'
import { MAX_VISITED_VALUES } from '../limits.ts'
import { compareText } from '../rust-text.ts'
import { formatJson, JsonNumber, type JsonValue } from './json-value.ts'
import {
  type Comparison,
  type Condition,
  type Operand,
  parsePath,
  type Step,
} from './path-parser.ts'

const HOLDS: Record<Comparison, (order: number) => boolean> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
}

function childrenOf(value: JsonValue): JsonValue[] {
  if (value instanceof Map) return [...value.values()]
  return Array.isArray(value) ? value : []
}

function withDescendants(value: JsonValue, found: JsonValue[] = []): JsonValue[] {
  found.push(value)
  for (const child of childrenOf(value)) withDescendants(child, found)
  return found
}

/** A negative index counts from the end, and stops at the first element. */
function elementsAt(value: JsonValue, indexes: number[]): JsonValue[] {
  if (!Array.isArray(value)) return []
  return indexes
    .map((index) => value[index < 0 ? Math.max(0, value.length + index) : index])
    .filter((element) => element !== undefined)
}

function pick(value: JsonValue, step: Exclude<Step, { kind: 'filter' }>): JsonValue[] {
  switch (step.kind) {
    case 'all':
      return childrenOf(value)
    case 'keys':
      if (!(value instanceof Map)) return []
      return step.keys.map((key) => value.get(key)).filter((member) => member !== undefined)
    case 'index':
      if (step.isRecursive) return elementsAt(value, [Math.max(0, step.index)])
      // On an object, an index reaches into each array that it holds.
      return (value instanceof Map ? childrenOf(value) : [value]).flatMap((array) =>
        elementsAt(array, [step.index]),
      )
    case 'indexes':
      return elementsAt(value, step.indexes)
    case 'range':
      if (!Array.isArray(value)) return []
      return value.slice(step.from, step.to).filter((_, index) => index % step.stride === 0)
  }
}

/** Undefined for values of different types, which satisfy no comparison. */
function order(left: unknown, right: unknown): number | undefined {
  if (typeof left === 'string' && typeof right === 'string') return compareText(left, right)
  const isOrdered = typeof left === 'number' || typeof left === 'boolean'
  return isOrdered && typeof left === typeof right ? Number(left) - Number(right) : undefined
}

class Selection {
  private readonly root: JsonValue
  private visits = 0

  constructor(root: JsonValue) {
    this.root = root
  }

  follow(start: JsonValue, steps: readonly Step[]): JsonValue[] {
    let values = [start]
    for (const step of steps) {
      if (step.isRecursive) values = this.gather(values, withDescendants)
      values =
        step.kind === 'filter'
          ? this.matches(
              step.isRecursive ? this.gather(values, childrenOf) : values,
              step.condition,
            )
          : this.gather(values, (value) => pick(value, step))
    }
    return values
  }

  private matches(values: JsonValue[], condition: Condition): JsonValue[] {
    if (condition.kind === 'exists') {
      const { steps } = condition
      return this.candidates(values, steps).filter((value) => this.follow(value, steps).length > 0)
    }
    if (condition.kind === 'compare') {
      const { comparison, left, right } = condition
      const steps = [left, right].flatMap((side) => (side.kind === 'relative' ? side.steps : []))
      return this.candidates(values, steps).filter((value) => {
        const result = order(this.evaluate(left, value), this.evaluate(right, value))
        return result !== undefined && HOLDS[comparison](result)
      })
    }
    const left = this.matches(values, condition.left)
    const right = this.matches(values, condition.right)
    // In forge even `||` finds nothing when one side finds nothing.
    if (left.length === 0 || right.length === 0) return []
    if (condition.kind === '||') {
      return [...new Map([...left, ...right].map((value) => [formatJson(value), value])).values()]
    }
    const alsoRight = new Set(right)
    return left.filter((value) => alsoRight.has(value))
  }

  /** `@.key` is tried on objects, and on the objects in arrays. A bare `@` is the value itself. */
  private candidates(values: JsonValue[], steps: readonly Step[]): JsonValue[] {
    const flatten = (value: JsonValue): JsonValue[] =>
      Array.isArray(value) ? this.gather(value, flatten) : [value]
    return steps.length === 0 ? values : [...new Set(this.gather(values, flatten))]
  }

  private gather(values: JsonValue[], pick: (value: JsonValue) => JsonValue[]): JsonValue[] {
    const gathered: JsonValue[] = []
    for (const value of values) {
      for (const picked of pick(value)) {
        if (++this.visits > MAX_VISITED_VALUES) {
          throw new CheatError(`the path visits more than ${MAX_VISITED_VALUES} values`)
        }
        gathered.push(picked)
      }
    }
    return gathered
  }

  private evaluate(operand: Operand, current: JsonValue): unknown {
    if (operand.kind === 'literal') return operand.value
    const [value] = this.follow(operand.kind === 'relative' ? current : this.root, operand.steps)
    return value instanceof JsonNumber ? Number(value.text) : value
  }
}

/** The values that a key such as `.pools[*].fee` selects. */
export function select(document: JsonValue, key: string): JsonValue[] {
  return new Selection(document).follow(document, parsePath(key))
}
