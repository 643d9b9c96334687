export interface ConsoleFunction {
  readonly name: 'log' | 'table'
  readonly types: readonly string[]
}

/** The types that `log` takes in any mix, up to four at a time. */
const MIXABLE_TYPES = ['uint256', 'string', 'bool', 'address']
const TABLE_TYPES = ['uint256[]', 'int256[]', 'address[]', 'bytes32[]', 'string[]', 'bool[]']
const MAX_MIXED = 4

function mixes(count: number): string[][] {
  if (count === 0) return [[]]
  return mixes(count - 1).flatMap((types) => MIXABLE_TYPES.map((type) => [...types, type]))
}

/** Every function that the console address answers. */
export function consoleFunctions(): ConsoleFunction[] {
  const logs = [
    ['int256'],
    ['string', 'int256'],
    ['bytes'],
    ...Array.from({ length: 32 }, (_, index) => [`bytes${index + 1}`]),
    ...Array.from({ length: MAX_MIXED + 1 }, (_, count) => mixes(count)).flat(),
  ]
  const tables = TABLE_TYPES.flatMap((type) => [[type], ['string[]', type]])
  return [
    ...logs.map((types) => ({ name: 'log', types }) as const),
    ...tables.map((types) => ({ name: 'table', types }) as const),
  ]
}
