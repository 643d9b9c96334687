import { type Address, defineInspector } from 'cheatvm'

export interface Flow {
  token: string
  from: string
  to: string
  amount: bigint
}

/** Adds up the ERC-20 transfers of a run, leaving out those that were reverted. */
export const tokenFlows = defineInspector({
  name: 'tokenFlows',
  // For each running call, the transfers that will stand if it succeeds.
  state: (): Flow[][] => [],

  enter({ state }) {
    state.push([])
  },

  log({ state, test, decodeLog, nameOf }, log) {
    // An ERC-721 transfer has four topics, and a test emits the log that `expectEmit` is to look for.
    if (log.topics.length !== 3 || log.address === test?.address) return
    const event = decodeLog(log)
    if (event?.signature !== 'Transfer(address,address,uint256)') return
    const [from, to, amount] = event.args as [Address, Address, bigint]
    state.at(-1)?.push({ token: nameOf(log.address), from: nameOf(from), to: nameOf(to), amount })
  },

  exit({ state, report }, _, { status }) {
    const flows = state.pop() ?? []
    if (status !== 'success') return
    const outer = state.at(-1)
    if (outer) outer.push(...flows)
    else for (const flow of flows) report(flow)
  },

  merge(flows: Flow[]) {
    const totals = new Map<string, Flow>()
    for (const flow of flows) {
      const route = JSON.stringify([flow.token, flow.from, flow.to])
      totals.set(route, { ...flow, amount: flow.amount + (totals.get(route)?.amount ?? 0n) })
    }
    return [...totals.values()]
  },

  format: ({ token, from, to, amount }) => `${token}: ${amount} from ${from} to ${to}`,
})
