import { expect } from 'chai'
import { Chain, fromHex, InvalidTransaction, NO_BYTES, toBigInt, ZERO_ADDRESS } from '#evm'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [CONTRACT, OTHER] = CONTRACTS
const COINBASE = `0x${'c0'.repeat(20)}`
const RETURNS_TOP = op(0x52, push(0n)) + op(0xf3, push(0n), push(32n))

async function rejection(work) {
  try {
    await work()
  } catch (error) {
    return error
  }
  throw new Error('nothing was thrown')
}

for (const engine of ['wasm', 'reference']) {
  describe(`a chain on the ${engine} engine`, () => {
    let chain: Chain
    const call = (fields = {}) =>
      chain.transact({
        caller: SENDER,
        target: CONTRACT,
        data: NO_BYTES,
        gasLimit: 10n ** 9n,
        ...fields,
      })
    const transaction = (fields = {}) => ({
      caller: SENDER,
      target: CONTRACT,
      data: NO_BYTES,
      gasLimit: 100_000n,
      maxFeePerGas: 30n,
      maxPriorityFeePerGas: 2n,
      ...fields,
    })
    const etch = (code, address = CONTRACT) => chain.world.setCode(address, fromHex(`0x${code}`))

    beforeEach(() => {
      chain = new Chain({ engine })
      Object.assign(chain.world.block, { baseFee: 10n, coinbase: COINBASE })
      chain.world.setBalance(SENDER, 10n ** 18n)
    })

    it('does not take a revert in a sandbox for the first of the transaction', async () => {
      etch(op(0xfd, push(0n), push(0n)))
      const request = { caller: SENDER, target: CONTRACT, data: NO_BYTES, gasLimit: 99n, depth: 1 }
      await chain.sandbox(() => chain.call(request))
      expect(chain.firstReverter).to.equal(undefined)
      await chain.call(request)
      expect(chain.firstReverter).to.equal(CONTRACT)
    })

    it('lets a hook give a delegatecall the storage of an account that nothing has used', async () => {
      const zeros = Array(4).fill(push(0n))
      etch(op(0xf4, push(50_000n), push(BigInt(OTHER)), ...zeros))
      etch(op(0x55, push(1n), push(7n)), OTHER)
      chain.inspectors.append('redirect', {
        enter(call) {
          if (call.kind === 'delegatecall') call.target = COINBASE.replace('c0', 'd0')
        },
      })
      await call()
      expect(chain.world.storage(COINBASE.replace('c0', 'd0'), 1n)).to.equal(7n)
    })

    it('charges fees, an access list and the calldata floor', async () => {
      etch(op(0x54, push(1n)))
      const listed = await chain.execute(
        transaction({ accessList: [{ address: CONTRACT, slots: [1n] }] }),
      )
      expect(listed.gasUsed).to.equal(21_000n + 2400n + 1900n + 3n + 100n)
      expect(chain.world.balance(SENDER)).to.equal(10n ** 18n - listed.gasUsed * 12n)
      expect(chain.world.balance(COINBASE)).to.equal(listed.gasUsed * 2n)
      const { gasUsed } = await chain.execute(transaction({ data: new Uint8Array(1000).fill(1) }))
      expect(gasUsed).to.equal(21_000n + 1000n * 40n)
    })

    it('applies authorizations, and refunds those of accounts that exist', async () => {
      etch(`30${RETURNS_TOP}`)
      chain.world.setBalance(OTHER, 1n)
      const authorize = (address, nonce) => [{ authority: OTHER, chainId: 0n, address, nonce }]
      const result = await chain.execute(
        transaction({ target: OTHER, authorizations: authorize(CONTRACT, 0n) }),
      )
      expect(toBigInt(result.output)).to.equal(BigInt(OTHER))
      expect(result.gasRefund).to.equal((result.gasUsed + result.gasRefund) / 5n)
      await chain.execute(transaction({ authorizations: authorize(ZERO_ADDRESS, 7n) }))
      expect(chain.world.code(OTHER)).to.have.length(23)
      await chain.execute(transaction({ authorizations: authorize(ZERO_ADDRESS, 1n) }))
      expect(chain.world.code(OTHER)).to.have.length(0)
    })

    const INVALID = {
      'nonce too high': { nonce: 1n },
      'insufficient funds': { value: 10n ** 18n },
      'intrinsic gas too low': { gasLimit: 20_999n },
      'less than block base fee': { maxFeePerGas: 9n },
      'has code': { caller: CONTRACT },
      'a blob hash does not start with 0x01': { blobHashes: [1n] },
    }
    for (const [message, fields] of Object.entries(INVALID)) {
      it(`refuses a transaction and changes nothing: ${message}`, async () => {
        etch('00')
        const error = await rejection(() => chain.execute(transaction(fields)))
        expect(error).to.be.instanceOf(InvalidTransaction)
        expect(error.message).to.contain(message)
        expect([chain.world.nonce(SENDER), chain.world.balance(SENDER)]).to.deep.equal([
          0n,
          10n ** 18n,
        ])
      })
    }

    it("gives an isolated call no more than the block's gas, unless told to", async () => {
      etch(`5a${RETURNS_TOP}`, OTHER)
      etch(
        op(0xf1, '5a', push(BigInt(OTHER)), ...[0n, 0n, 0n, 0n, 32n].map(push)) +
          op(0xf3, push(0n), push(32n)),
      )
      chain.world.block.gasLimit = 100_000n
      chain.isolatesCalls = true
      expect(toBigInt((await call()).output)).to.equal(100_000n - 21_002n)
      chain.heedsBlockGasLimit = false
      expect(Number(toBigInt((await call()).output))).to.be.above(10 ** 8)
    })

    it('stops calls at a depth of 1,024, which an isolated call counts from itself', async () => {
      etch(
        op(0x55, push(0n), op(1, push(1n), op(0x54, push(0n)))) +
          op(0xf1, '5a', '30', ...Array(5).fill(push(0n))),
      )
      await call({ gasLimit: 10n ** 13n })
      expect(chain.world.storage(CONTRACT, 0n)).to.equal(1025n)
      chain.isolatesCalls = true
      chain.heedsBlockGasLimit = false
      await call({ gasLimit: 10n ** 13n })
      expect(chain.world.storage(CONTRACT, 0n)).to.equal(1025n + 1026n)
    })

    it("refuses a storage hook's callback beyond that depth", async () => {
      const request = { caller: CONTRACT, target: CONTRACT, gasLimit: 1000n }
      expect(await chain.callAside({ ...request, depth: 1024 })).to.include({ status: 'success' })
      expect(await chain.callAside({ ...request, depth: 1025 })).to.include({
        reason: 'CallTooDeep',
      })
    })

    it('counts gas exactly up to 2^64 - 1', async () => {
      etch(`5a${RETURNS_TOP}`)
      const { output } = await call({ gasLimit: 2n ** 64n - 1n })
      expect(toBigInt(output)).to.equal(2n ** 64n - 1n - 21_002n)
    })

    it('holds the memory of all open frames against the limit', async () => {
      chain = new Chain({ engine, memoryLimit: 1 << 16 })
      const grow = op(0x51, push(40_000n))
      etch(grow, OTHER)
      const callsOther =
        op(0xf1, '5a', push(BigInt(OTHER)), ...Array(5).fill(push(0n))) + RETURNS_TOP
      etch(callsOther)
      expect(toBigInt((await call()).output)).to.equal(1n)
      etch(grow + callsOther)
      expect(toBigInt((await call()).output)).to.equal(0n)
    })

    it('refuses code past the limit', async () => {
      const { reason } = await call({
        target: undefined,
        data: fromHex(`0x${op(0xf3, push(0n), push((1n << 22n) + 1n))}`),
        gasLimit: 10n ** 10n,
      })
      expect(reason).to.equal('CreateContractSizeLimit')
    })

    it('can be stopped in an endless loop, and then used again', async () => {
      etch(`${op(0x55, push(0n), push(1n))}5b600556`)
      const start = chain.mark()
      chain.pace({ heartbeat: () => Promise.reject(new Error('time is up')) })
      expect((await rejection(() => call({ gasLimit: 2n ** 63n }))).message).to.equal('time is up')
      chain.pace({ heartbeat: undefined })
      start.rollBack()
      expect(chain.world.storage(CONTRACT, 0n)).to.equal(0n)
      expect((await call({ gasLimit: 100_000n })).reason).to.equal('OutOfGas')
    })
  })
}

describe('the wasm engine', () => {
  it('runs on when its space for code fills up under an open frame', async () => {
    const chain = new Chain()
    const callees = Array.from({ length: 12 }, (_, index) => BigInt(0x1000 + index))
    for (const callee of callees) {
      const code = new Uint8Array(1 << 20).fill(0x5b)
      code.set(fromHex(`0x${push(callee)}${RETURNS_TOP}`), code.length - 11)
      chain.world.setCode(`0x${callee.toString(16).padStart(40, '0')}`, code)
    }
    const adds = callees.map(
      (callee) =>
        `${op(0xfa, '5a', push(callee), push(0n), push(0n), push(0n), push(32n))}50${op(0x51, push(0n))}01`,
    )
    chain.world.setCode(CONTRACT, fromHex(`0x${push(0n)}${adds.join('')}${RETURNS_TOP}`))
    const { output } = await chain.transact({
      caller: SENDER,
      target: CONTRACT,
      data: NO_BYTES,
      gasLimit: 10n ** 9n,
    })
    expect(toBigInt(output)).to.equal(callees.reduce((sum, callee) => sum + callee))
  })
})
