import { type Address, type Chain, fromHex, InvalidTransaction, type Log } from '#evm'
import { blockOf, type Expectation, type Fixture, transactionOf } from './fixture.ts'
import { isEmpty, type Keys, logsHash, stateRoot } from './roots.ts'

function subsetsOf<Item>(items: readonly Item[]): Item[][] {
  return items.reduce<Item[][]>((sets, item) => sets.flatMap((set) => [[...set, item], set]), [[]])
}

function layOut({ world, hardfork }: Chain, fixture: Fixture): Keys {
  Object.assign(world.block, blockOf(fixture, hardfork))
  const keys: Keys = new Map([[world.block.coinbase, new Set()]])
  for (const address of Object.keys(fixture.pre) as Address[]) {
    const { balance = 0, nonce = 0, code = '0x', storage = {} } = fixture.pre[address] ?? {}
    world.setBalance(address, BigInt(balance))
    world.setNonce(address, BigInt(nonce))
    world.setCode(address, fromHex(code))
    for (const [slot, value] of Object.entries<string>(storage))
      world.setStorage(address, BigInt(slot), BigInt(value))
    keys.set(address, new Set(Object.keys(storage).map(BigInt)))
  }
  return keys
}

/** Runs one case on an empty chain. Returns what is wrong, if anything is. */
export async function runCase(
  chain: Chain,
  fixture: Fixture,
  expected: Expectation,
): Promise<string | undefined> {
  const { world } = chain
  const keys = layOut(chain, fixture)
  const emptyBefore = (Object.keys(fixture.pre) as Address[]).filter((address) =>
    isEmpty(world, address),
  )
  chain.mark()
  const keyCollector = chain.inspectors.watch({
    exit({ depth }) {
      for (const address of depth === 0 ? world.accessedAccounts() : []) {
        keys.set(address, new Set([...(keys.get(address) ?? []), ...world.accessedSlots(address)]))
      }
      return undefined
    },
  })
  let logs: readonly Log[] = []
  try {
    logs = (await chain.execute(transactionOf(fixture, expected))).logs
    if (expected.expectException) return `accepted, but expected ${expected.expectException}`
  } catch (error) {
    if (!(error instanceof InvalidTransaction)) throw error
    if (!expected.expectException) return error.message
  } finally {
    keyCollector.remove()
  }
  if (logsHash(logs) !== expected.logs) return 'wrong logs'
  // No contract can tell an empty account from none (EIP-161), so cheatvm's state does not either.
  for (const keptEmpty of subsetsOf(emptyBefore)) {
    if ((await stateRoot(world, keys, keptEmpty)) === expected.hash) return undefined
  }
  return 'wrong state root'
}
