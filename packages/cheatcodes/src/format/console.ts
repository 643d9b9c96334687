import { selectorOf } from '../abi/decode.ts'
import type { AbiField, AbiType, AbiValue } from '../abi/types.ts'
import { type ConsoleFunction, consoleFunctions } from './console-functions.ts'
import { fieldsOf, hashSignature } from './decoding.ts'
import { absolute, formatPlainValue, signOf } from './values.ts'

export interface ConsoleEntry {
  readonly name: ConsoleFunction['name']
  readonly inputs: readonly AbiField[]
}

interface Argument {
  readonly type: AbiType
  readonly value: AbiValue
  /** What is shown in place of a secret. */
  readonly label: string | undefined
}

const SPECIFIER = /%(%|[sdiox]|\d*e)/g
const MAX_PLACES = 1024

const entries = new Map<number | undefined, ConsoleEntry>()
const unhashed = consoleFunctions()

/** Hashing all 388 signatures takes 4 ms, so it goes only as far as the one that is asked for. */
export function findConsoleEntry(selector: number): ConsoleEntry | undefined {
  while (!entries.has(selector)) {
    const { value, done } = unhashed.next()
    if (done) return undefined
    const inputs = fieldsOf(...value.types)
    entries.set(selectorOf(hashSignature(value.name, inputs)), { name: value.name, inputs })
  }
  return entries.get(selector)
}

function show({ type, value, label }: Argument): string {
  return label ?? formatPlainValue(type, value)
}

function shiftPoint(value: bigint, places: number): string {
  const digits = String(absolute(value)).padStart(places + 1, '0')
  const point = digits.length - places
  const fraction = digits.slice(point).replace(/0+$/, '')
  return `${signOf(value)}${digits.slice(0, point)}${fraction && `.${fraction}`}`
}

function showInteger(value: bigint, specifier: string): string {
  // forge trims every leading zero, so zero itself is a bare "0x".
  if (specifier === 'x') return `0x${BigInt.asUintN(256, value).toString(16).replace(/^0/, '')}`
  if (!specifier.endsWith('e')) return String(value)
  if (specifier !== 'e') return shiftPoint(value, Math.min(parseInt(specifier, 10), MAX_PLACES))
  const exponent = String(absolute(value)).length - 1
  return `${shiftPoint(value, exponent)}e${exponent}`
}

function showAs(specifier: string, argument: Argument): string {
  const { type, value, label } = argument
  if (label) return label
  if (typeof value === 'bigint') return showInteger(value, specifier)
  if (specifier === 's' || (specifier === 'x' && type.kind === 'address')) return show(argument)
  if (specifier === 'o') return `'${show(argument)}'`
  return specifier === 'd' && typeof value === 'boolean' ? String(Number(value)) : 'NaN'
}

/** A leading string is a template. Arguments that it has no place for follow it. */
function formatLog(args: readonly Argument[]): string {
  const [first, ...rest] = args
  if (first?.type.kind !== 'string') return args.map(show).join(' ')
  if (first.value === '') return rest.map(show).join(' ')
  const filled = show(first).replace(SPECIFIER, (whole, specifier: string) => {
    if (specifier === '%') return '%'
    const argument = rest.shift()
    return argument ? showAs(specifier, argument) : whole
  })
  return [filled, ...rest.map(show)].join(' ')
}

function cellsOf({ type, value }: Argument): string[] {
  const element = type.kind === 'array' ? type.element : type
  return (value as AbiValue[]).map((item) => formatPlainValue(element, item))
}

/** Takes a list of values, or a list of keys and one of values. */
function formatTable(args: readonly Argument[]): string {
  const [values = [], keys = values.map((_, index) => String(index))] = args.map(cellsOf).reverse()
  const columns = [
    ['(index)', ...keys],
    ['Values', ...values],
  ].map((cells) => ({
    cells,
    width: cells.reduce((most, { length }) => Math.max(most, length), 0),
  }))
  const rule = (left: string, middle: string, right: string): string =>
    left + columns.map(({ width }) => '─'.repeat(width + 2)).join(middle) + right
  const [header, ...rows] = Array.from(
    { length: Math.max(keys.length, values.length) + 1 },
    (_, row) =>
      `│ ${columns.map(({ cells, width }) => (cells[row] ?? '').padEnd(width)).join(' │ ')} │`,
  )
  return [rule('┌', '┬', '┐'), header, rule('├', '┼', '┤'), ...rows, rule('└', '┴', '┘')].join('\n')
}

/** The lines that one console call prints. */
export function formatConsoleCall(
  { name, inputs }: ConsoleEntry,
  values: readonly AbiValue[],
  labelOf: (value: unknown) => string | undefined = () => undefined,
): string[] {
  const args = inputs.map(({ type }, index) => {
    const value = values[index] as AbiValue
    return { type, value, label: labelOf(value) }
  })
  const lines = (name === 'log' ? formatLog(args) : formatTable(args)).split(/\r?\n/)
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines
}
