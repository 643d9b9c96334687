import type { Config } from '#compiler'
import { functionName } from '#project'
import type { GasSample } from './gas-meter.ts'
import { GasTally } from './tally.ts'

export interface FunctionGas {
  signature: string
  calls: number
  min: bigint
  mean: bigint
  median: bigint
  max: bigint
}

export interface ContractGas {
  /** `source:name` */
  id: string
  /** Of its last deployment. The gas is zero if only other contracts deployed it. */
  deployment: { gas: bigint; size: number }
  functions: FunctionGas[]
}

function isWanted({ gasReports, gasReportsIgnore }: Config, name: string): boolean {
  if (gasReports.includes(name)) return true
  return !gasReportsIgnore.includes(name) && (gasReports.length === 0 || gasReports.includes('*'))
}

function summarize([signature, figures]: [string, bigint[]]): FunctionGas {
  const tally = new GasTally()
  for (const gas of figures) tally.add(gas)
  const { runs: calls, meanGas: mean, medianGas: median } = tally.summarize()
  const min = figures.reduce((least, gas) => (gas < least ? gas : least))
  const max = figures.reduce((most, gas) => (gas > most ? gas : most))
  return { signature, calls, min, mean, median, max }
}

function inOrder<Item>(items: Item[], key: (item: Item) => string): Item[] {
  return items.sort((left, right) => (key(left) < key(right) ? -1 : 1))
}

/** The gas of each contract's functions in the samples of GasMeters. */
export function tabulateGas(config: Config, samples: readonly GasSample[]): ContractGas[] {
  const contracts = new Map<string, { gas: bigint; size: number; calls: Map<string, bigint[]> }>()
  for (const sample of samples) {
    const entry = contracts.get(sample.contract) ?? { gas: 0n, size: 0, calls: new Map() }
    contracts.set(sample.contract, entry)
    if ('size' in sample) {
      entry.size = sample.size
      entry.gas = sample.gas ?? entry.gas
    } else {
      const figures = entry.calls.get(sample.signature) ?? []
      entry.calls.set(sample.signature, figures)
      figures.push(sample.gas)
    }
  }
  const report = [...contracts]
    .filter(
      ([id, { calls }]) => calls.size > 0 && isWanted(config, id.slice(id.lastIndexOf(':') + 1)),
    )
    .map(([id, { gas, size, calls }]) => ({
      id,
      deployment: { gas, size },
      functions: inOrder(
        [...calls].map(summarize),
        ({ signature }) => `${functionName(signature)} ${signature}`,
      ),
    }))
  return inOrder(report, ({ id }) => id)
}
