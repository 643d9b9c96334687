// Run by state.ts in a process of its own. Prints what a runtime's operations cost over some slots.

import { toBeHex } from 'ethers'
import { createRuntime } from '../dist/lib/api/src/index.js'

const [slots = 0, count = 0] = process.argv.slice(2).map(Number)
const WRITER = `0x${'77'.repeat(20)}` as const
/** Adds 1 to each slot from its first word of calldata up to its second. */
const WRITER_CODE = '0x5f355b80546001018155600101806020351160025700'
const SLOTS_IN_TRANSACTION = 500
const WARM_UP = 2000

const { cheats, provider, accounts, fixture } = await createRuntime({ root: import.meta.dirname })

async function write(from: number, to: number): Promise<void> {
  const data = toBeHex(from, 32) + toBeHex(to, 32).slice(2)
  const params = [{ from: accounts[0], to: WRITER, data }]
  const hash = await provider.request({ method: 'eth_sendTransaction', params })
  await provider.request({ method: 'eth_getTransactionReceipt', params: [hash] })
}

/** Microseconds for each `work`, which comes after a `prepare` that is not timed. */
async function timeEach(
  times: number,
  work: (index: number) => Promise<unknown>,
  prepare?: (index: number) => Promise<unknown>,
): Promise<number> {
  let total = 0
  for (let index = 0; index < times; index++) {
    await prepare?.(index)
    const start = performance.now()
    await work(index)
    total += performance.now() - start
  }
  return (total * 1000) / times
}

const restore = fixture(async () => {
  await cheats.etch(WRITER, WRITER_CODE)
  for (let slot = 0; slot < slots; slot += SLOTS_IN_TRANSACTION) {
    await write(slot, slot + SLOTS_IN_TRANSACTION)
  }
})
await restore()
if (BigInt(await cheats.load(WRITER, toBeHex(slots - 1, 32))) !== 1n) throw new Error('no slots')

const writeOne = (index: number): Promise<void> => write(index % slots, (index % slots) + 1)
await timeEach(200, writeOne)
const megabytes = process.resourceUsage().maxRSS / 1024
const measureAll = async (times: number): Promise<object> => ({
  restore: await timeEach(times, restore, writeOne),
  snapshot: await timeEach(times, () => cheats.snapshotState(), writeOne),
  transaction: await restore().then(() => timeEach(times, writeOne)),
})
await measureAll(WARM_UP)
console.log(JSON.stringify({ ...(await measureAll(count)), megabytes }))
