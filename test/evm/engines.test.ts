import { Common, Mainnet } from '@ethereumjs/common'
import { createEVM } from '@ethereumjs/evm'
import { expect } from 'chai'
import fc from 'fast-check'
import { Chain, fromHex, toHex } from '#evm'
import {
  BINARY,
  CONTRACTS,
  DELEGATOR,
  op,
  push,
  SENDER,
  scenario,
  shuffle,
  word,
} from './programs.ts'

const seed = Number(process.env.PROPERTY_SEED ?? 1)
const scale = Number(process.env.PROPERTY_SCALE ?? 1)

function lay(chain, { programs, storage }) {
  const { world } = chain
  world.setBalance(SENDER, 10n ** 18n)
  world.setCode(DELEGATOR, fromHex(`0xef0100${CONTRACTS[2].slice(2)}`))
  for (const [index, address] of CONTRACTS.entries()) {
    world.setCode(address, fromHex(`0x${programs[index]}`))
    world.setNonce(address, 1n)
    world.setBalance(address, 1000n)
    for (const [slot, value] of storage.entries()) world.setStorage(address, BigInt(slot), value)
  }
}

/** Runs a scenario and returns all that can be seen of it. */
async function observe(chain, genesis, world, { watchesSteps, watchesCalls = true } = {}) {
  genesis.rollBack()
  lay(chain, world)
  chain.mark()
  const events = []
  const addresses = new Set([SENDER, ...CONTRACTS, DELEGATOR])
  const subscription = chain.inspectors.watch({
    exit(call, outcome) {
      if (!watchesCalls && !call.isCreation && outcome.status === 'success') return
      addresses.add(call.target)
      const { kind, depth, caller, target, codeAddress, value, gasLimit } = call
      const { status, output, gasUsed, gasRefund } = outcome
      // Which of two faults in one instruction comes first is not part of the result.
      const figures = status === 'halt' ? [] : [gasUsed, gasRefund]
      events.push(
        [
          kind,
          depth,
          caller,
          target,
          codeAddress,
          value,
          gasLimit,
          toHex(call.data),
          status,
          toHex(output),
          ...figures,
        ].join(),
      )
    },
    log: ({ address, topics, data }) =>
      void events.push(
        [address, ...topics.map(toHex), toHex(data), chain.lastCall?.gasLimit].join(),
      ),
    step: watchesSteps
      ? (frame) => {
          if (frame.programCounter >= frame.code.length) return
          events.push(
            [
              frame.programCounter,
              frame.gasLeft,
              frame.stackSize,
              frame.peek(0),
              frame.memory.length,
            ].join(),
          )
        }
      : undefined,
  })
  if (!watchesCalls) subscription.watchDownTo(0)
  const request = {
    caller: SENDER,
    target: CONTRACTS[0],
    data: world.data,
    value: 7n,
    gasLimit: world.gasLimit,
  }
  const { status, output, gasUsed, logs } = await chain.transact(request)
  subscription.remove()
  const state = [...addresses].map((address) =>
    [
      address,
      chain.world.balance(address),
      chain.world.nonce(address),
      toHex(chain.world.code(address)),
      ...[0n, 1n, 2n, 3n, 4n, 5n].map((slot) => chain.world.storage(address, slot)),
    ].join(),
  )
  return {
    events,
    status,
    output: toHex(output),
    gasUsed,
    logs: logs.map(({ data }) => toHex(data)),
    state,
  }
}

function pair(hardfork) {
  return ['wasm', 'reference'].map((engine) => {
    const chain = new Chain({ engine, hardfork })
    chain.keepsLogs = true
    chain.world.block.number = 3n
    const genesis = chain.mark()
    return (world, options) => observe(chain, genesis, world, options)
  })
}

describe(`the wasm engine beside the reference engine (PROPERTY_SEED=${seed})`, function () {
  this.timeout(0)

  for (const hardfork of [
    'spuriousDragon',
    'byzantium',
    'petersburg',
    'istanbul',
    'berlin',
    'london',
    'paris',
    'shanghai',
    'cancun',
    'prague',
    'osaka',
  ]) {
    it(`gives the same result, gas, logs and state at ${hardfork}`, async () => {
      const [wasm, reference] = pair(hardfork)
      const statuses = new Set()
      const agree = fc.asyncProperty(scenario, fc.boolean(), async (world, watchesCalls) => {
        // Calls that no hook watches stay in the core.
        const options = { watchesCalls }
        const expected = await reference(world, options)
        statuses.add(expected.status)
        expect(await wasm(world, options)).to.deep.equal(expected)
      })
      await fc.assert(agree, { seed, numRuns: 160 * scale })
      const reverts = hardfork === 'spuriousDragon' ? [] : ['revert']
      expect([...statuses]).to.have.members(['success', ...reverts, 'halt'])
    })
  }

  it('shows a step hook the same frames', async () => {
    const [wasm, reference] = pair('osaka')
    const agree = fc.asyncProperty(scenario, async (world) => {
      expect(await wasm(world, { watchesSteps: true })).to.deep.equal(
        await reference(world, { watchesSteps: true }),
      )
    })
    await fc.assert(agree, { seed, numRuns: 60 * scale })
  })

  it('agrees when gas runs out at each step', async () => {
    const [wasm, reference] = pair('osaka')
    const agree = fc.asyncProperty(scenario, async (generated) => {
      const world = { ...generated, data: new Uint8Array(), gasLimit: 200_000n }
      const { events } = await wasm(world, { watchesSteps: true })
      const gasAtSteps = events
        .filter((event) => /^\d+,\d+,\d+,\d+,\d+$/.test(event))
        .map((event) => BigInt(event.split(',')[1]))
      for (const gasLeft of new Set(gasAtSteps.slice(0, 40))) {
        for (const gasLimit of [world.gasLimit - gasLeft, world.gasLimit - gasLeft + 1n]) {
          expect(await wasm({ ...world, gasLimit })).to.deep.equal(
            await reference({ ...world, gasLimit }),
          )
        }
      }
    })
    await fc.assert(agree, { seed, numRuns: 10 * scale })
  })

  it('agrees on any order of opcodes that it rearranges', async () => {
    const [wasm, reference] = pair('osaka')
    const agree = fc.asyncProperty(
      shuffle,
      fc.uint8Array({ minLength: 70 }),
      async (code, data) => {
        const world = { programs: [code, '', ''], storage: [], data, gasLimit: 200_000n }
        const expected = await reference(world)
        expect(expected.status).to.equal('success')
        expect(await wasm(world)).to.deep.equal(expected)
      },
    )
    await fc.assert(agree, { seed, numRuns: 1000 * scale })
  })

  it('computes as an untouched ethereumjs EVM does', async () => {
    const stock = await createEVM({ common: new Common({ chain: Mainnet, hardfork: 'osaka' }) })
    const chain = new Chain()
    const agree = fc.asyncProperty(word, word, word, async (...words) => {
      const [a, b, c] = words.map(push)
      const results = [
        ...BINARY.map((opcode) => op(opcode, a, b)),
        ...[0x0b, 0x1a, 0x1b, 0x1c, 0x1d].map((opcode) => op(opcode, push(words[0] % 260n), b)),
        ...[8, 9].map((opcode) => op(opcode, a, b, c)),
        ...[0x15, 0x19, 0x1e].map((opcode) => op(opcode, a)),
      ]
      const stores = results.map((result, index) => op(0x52, push(BigInt(index * 32)), result))
      const code = fromHex(`0x${stores.join('')}${op(0xf3, push(0n), '59')}`)
      chain.world.setCode(CONTRACTS[0], code)
      const { output } = await chain.transact({
        caller: SENDER,
        target: CONTRACTS[0],
        data: new Uint8Array(),
        gasLimit: 100_000n,
      })
      expect(output).to.have.length(results.length * 32)
      expect(toHex(output)).to.equal(toHex((await stock.runCode({ code })).returnValue))
    })
    await fc.assert(agree, { seed, numRuns: 1000 * scale })
  })
})
