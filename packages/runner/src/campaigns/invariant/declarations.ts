import { type AbiParameter, parseAbiFields } from '#cheatcodes'
import { type Address, type Hex, keccak256 } from '#evm'
import type { Executor } from '../../suite/executor.ts'

/** What a suite's `target*` and `exclude*` functions return. One that is missing returns nothing. */
export interface Declarations {
  targetContracts: Address[]
  excludeContracts: Address[]
  targetSenders: Address[]
  excludeSenders: Address[]
  targetArtifacts: string[]
  excludeArtifacts: string[]
  targetSelectors: [Address, Hex[]][]
  excludeSelectors: [Address, Hex[]][]
  targetArtifactSelectors: [artifact: string, Hex[]][]
  targetInterfaces: [Address, artifacts: string[]][]
}

function pairs(first: string, second: string): AbiParameter {
  return { type: 'tuple[]', components: [{ type: first }, { type: second }] }
}

const RESULTS: Record<keyof Declarations, AbiParameter> = {
  targetContracts: { type: 'address[]' },
  excludeContracts: { type: 'address[]' },
  targetSenders: { type: 'address[]' },
  excludeSenders: { type: 'address[]' },
  targetArtifacts: { type: 'string[]' },
  excludeArtifacts: { type: 'string[]' },
  targetSelectors: pairs('address', 'bytes4[]'),
  excludeSelectors: pairs('address', 'bytes4[]'),
  targetArtifactSelectors: pairs('string', 'bytes4[]'),
  targetInterfaces: pairs('address', 'string[]'),
}

export async function readDeclarations(executor: Executor): Promise<Declarations> {
  const declarations: Record<string, unknown> = {}
  for (const [name, result] of Object.entries(RESULTS)) {
    const selector = keccak256(Buffer.from(`${name}()`)).slice(0, 4)
    const values = await executor.query({ selector, inputs: [], outputs: parseAbiFields([result]) })
    declarations[name] = values?.[0] ?? []
  }
  return declarations as unknown as Declarations
}
