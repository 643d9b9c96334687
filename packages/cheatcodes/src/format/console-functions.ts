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

/** Every function that the console address answers, the common ones first. */
export function* consoleFunctions(): Generator<ConsoleFunction, void> {
  for (let count = 0; count <= MAX_MIXED; count++) {
    for (const types of mixes(count)) yield { name: 'log', types }
  }
  for (const types of [['int256'], ['string', 'int256'], ['bytes']]) yield { name: 'log', types }
  for (let size = 1; size <= 32; size++) yield { name: 'log', types: [`bytes${size}`] }
  for (const type of TABLE_TYPES) {
    yield { name: 'table', types: [type] }
    yield { name: 'table', types: ['string[]', type] }
  }
}
