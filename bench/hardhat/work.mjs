// Does one kind of work many times, on cheatvm or on Hardhat, and prints its microseconds of CPU.
// node work.mjs ENTRY KIND, in the project's folder.

import { expect } from 'chai'

const [entry, kind] = process.argv.slice(2)
const { network } = await import(entry)

const ROUNDS = 3000

async function start() {
  const { ethers, networkHelpers } = await network.create()
  const [alice, bob] = await ethers.getSigners()
  const deploy = () => ethers.deployContract('Token', [10n ** 24n])
  const token = await networkHelpers.loadFixture(deploy)
  return {
    Transaction: () => token.transfer(bob, 1n),
    Read: () => token.balanceOf(alice),
    'Fixture restore': () => networkHelpers.loadFixture(deploy),
    'Caught revert': () =>
      expect(token.transfer(bob, 10n ** 25n)).to.be.revertedWithCustomError(token, 'TooPoor'),
  }
}

// Each restore undoes a transaction that is not timed. Reading the clock can take longer than one
// restore, so several chains are restored between two readings.
const isRestore = kind === 'Fixture restore'
const chains = []
while (chains.length < (isRestore ? 30 : 1)) chains.push(await start())
const batch = isRestore ? chains : Array(ROUNDS).fill(chains[0])

/** The CPU time of all threads, since Hardhat's EVM has its own. */
async function measure() {
  let total = 0
  for (let done = 0; done < ROUNDS; done += batch.length) {
    if (isRestore) for (const chain of batch) await chain.Transaction()
    const before = process.cpuUsage()
    for (const chain of batch) await chain[kind]()
    const { user, system } = process.cpuUsage(before)
    total += user + system
  }
  return total / ROUNDS
}

// The first time lets V8 compile the code.
await measure()
console.log(await measure())
