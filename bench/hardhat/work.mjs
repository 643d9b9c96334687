// Does one kind of work many times, on cheatvm or on Hardhat, and prints its microseconds of CPU.
// node work.mjs ENTRY KIND, in the project's folder.

import { expect } from 'chai'

const [entry, kind] = process.argv.slice(2)
const { network } = await import(entry)

const { ethers, networkHelpers } = await network.create()
const [alice, bob] = await ethers.getSigners()
const deploy = () => ethers.deployContract('Token', [10n ** 24n])
const token = await networkHelpers.loadFixture(deploy)

/** `before` is not timed. */
const KINDS = {
  Transaction: { run: () => token.transfer(bob, 1n) },
  Read: { run: () => token.balanceOf(alice) },
  'Fixture restore': {
    before: () => token.transfer(bob, 1n),
    run: () => networkHelpers.loadFixture(deploy),
  },
  'Caught revert': {
    run: () =>
      expect(token.transfer(bob, 10n ** 25n)).to.be.revertedWithCustomError(token, 'TooPoor'),
  },
}
const ROUNDS = 3000

/** Of all threads, since Hardhat's EVM has its own. */
async function microseconds(work, times) {
  const start = process.cpuUsage()
  for (let time = 0; time < times; time++) await work()
  const { user, system } = process.cpuUsage(start)
  return user + system
}

async function measure({ before, run }) {
  if (!before) return (await microseconds(run, ROUNDS)) / ROUNDS
  let total = 0
  for (let round = 0; round < ROUNDS; round++) {
    await before()
    // Reading the clock takes as long as a small piece of work.
    total -= await microseconds(run, 0)
    total += await microseconds(run, 1)
  }
  return total / ROUNDS
}

// The first time lets V8 compile the code.
await measure(KINDS[kind])
console.log(await measure(KINDS[kind]))
