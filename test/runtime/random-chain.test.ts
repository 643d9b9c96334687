// Seeded sequences of requests go to anvil and to the runtime, and must leave the same chain.
// CHAIN_SEEDS=50 runs more of them.

import { inspect } from 'node:util'
import { expect } from 'chai'
import { HDNodeWallet, toQuantity } from 'ethers'
import fc from 'fast-check'
import { createRuntime } from '#api'
import { BELL, BELL_CODE, requestsTo, STRANGER, startAnvil, word } from './anvil.ts'
import { root } from './hosts.ts'

const SEEDS = Number(process.env.CHAIN_SEEDS ?? 3)
const GWEI = 10n ** 9n
const PARENT = HDNodeWallet.fromPhrase(`${'test '.repeat(11)}junk`, '', "m/44'/60'/0'/0")
const WALLETS = [0, 1, 2].map((index) => PARENT.deriveChild(index))
const ACCOUNTS = [...WALLETS.map(({ address }) => address), BELL, STRANGER]
/** Returns the block's number, time, base fee, gas limit and coinbase. */
const BLOCK_READER = '0x435f524260205248604052456060524160805260a05ff3'
/** They follow from tries, or from hashes that each node makes in its own way. */
const OWN_FIELDS = /^(hash|size|mixHash|(block|parent)Hash|(state|receipts|transactions)Root)$/
/** The specification has them only for logs and for blobs. */
const ANVILS_EXTRAS = ['blockTimestamp', 'blobGasPrice']

const small = fc.integer({ min: 0, max: 5 })
const account = fc.constantFrom(...ACCOUNTS)
const message = fc.oneof(
  small.map((value) => ({ to: BELL, data: word(value) })),
  fc.record({ to: account, value: small }),
  fc.constantFrom({ data: BELL_CODE }, { data: '0x5f5ffd' }, { data: '0xfe' }),
)
const transaction = fc.record({
  wallet: fc.constantFrom(0, 1, 2),
  type: fc.constantFrom(0, 1, 2),
  price: fc.integer({ min: 1, max: 50 }),
  message,
})
const setting = fc.oneof(
  fc.tuple(
    fc.constant('anvil_setBalance'),
    account,
    small.map((n) => toQuantity(2n ** BigInt(70 + n))),
  ),
  fc.tuple(fc.constant('anvil_addBalance'), account, small.map(toQuantity)),
  fc.tuple(
    fc.constant('hardhat_setStorageAt'),
    fc.constant(BELL),
    fc.constant('0x0'),
    small.map(word),
  ),
  fc.tuple(
    fc.constant('hardhat_setCode'),
    fc.constant(STRANGER),
    fc.constantFrom('0x5f5fa0', '0x00'),
  ),
  fc.tuple(fc.constant('hardhat_setNonce'), fc.constant(STRANGER), small.map(toQuantity)),
)
const plan = fc.oneof(
  fc.tuple(
    fc.constant('hardhat_setNextBlockBaseFeePerGas'),
    small.map((n) => toQuantity(n * 1e8 + 9)),
  ),
  fc.tuple(
    fc.constant('evm_setBlockGasLimit'),
    small.map((n) => toQuantity(n * 1e6 + 2e6)),
  ),
  fc.tuple(fc.constant('hardhat_setCoinbase'), account),
)
/** One block or a few, with what comes before them. */
const round = fc.record({
  settings: fc.array(setting, { maxLength: 2 }),
  plans: fc.array(plan, { maxLength: 2 }),
  skippedSeconds: fc.option(fc.integer({ min: 1, max: 1000 }), { freq: 2 }),
  transactions: fc.array(transaction, { maxLength: 5 }),
  dropsLast: fc.boolean(),
  blocks: fc.integer({ min: 1, max: 4 }),
  isUndone: fc.constantFrom(false, false, false, true),
})

/** Leaves out the fields that are each node's own, but not their names. */
function comparable(value) {
  if (Array.isArray(value)) return value.map((one) => comparable(one))
  if (typeof value !== 'object' || value === null) return value
  const isBlock = 'parentHash' in value
  const fields = Object.entries(value).map(([name, field]) => {
    const isOwn = OWN_FIELDS.test(name) && (isBlock || name !== 'hash')
    return [name, isOwn && field ? 'own' : /^[rs]$/.test(name) ? BigInt(field) : comparable(field)]
  })
  const isExtra = ([name]) => !('topics' in value) && ANVILS_EXTRAS.includes(name)
  return Object.fromEntries(fields.filter((field) => !isExtra(field)))
}

describe('the provider, beside anvil on random chains', () => {
  let anvil
  beforeEach(async () => {
    anvil = await startAnvil('--hardfork', 'osaka', '--no-mining', '--timestamp', '1000')
  })
  afterEach(() => anvil.stop())

  for (let seed = 1; seed <= SEEDS; seed++) {
    it(`seed ${seed}`, async () => {
      const firstBlock = { number: 0, timestamp: 1000 }
      const runtime = await createRuntime({ root, fees: 'market', firstBlock })
      const nodes = [anvil.post, requestsTo(runtime)]
      const tell = (...args) => Promise.all(nodes.map((request) => request(...args)))
      const ask = async (...args) => {
        const [theirs, ours] = await tell(...args)
        expect(comparable(ours), inspect(args)).to.deep.equal(comparable(theirs))
        return ours
      }
      // Unlike Hardhat, anvil does not work it out anew for its first block or after a revert.
      const resetBaseFee = () => tell('anvil_setNextBlockBaseFeePerGas', toQuantity(GWEI))
      let sent = 0n
      const send = async ({ wallet, type, price, message }) => {
        const nonce = await ask('eth_getTransactionCount', WALLETS[wallet].address, 'pending')
        // No two bid the same, and the higher fee cap has the higher tip, as anvil ranks by the cap.
        const bid = BigInt(price + 2) * GWEI + sent++
        const fees =
          type === 2 ? { maxFeePerGas: bid, maxPriorityFeePerGas: bid } : { gasPrice: bid }
        const fields = { ...message, ...fees, type, nonce, gasLimit: 200_000, chainId: 31337 }
        return ask('eth_sendRawTransaction', await WALLETS[wallet].signTransaction(fields))
      }

      await tell('evm_setAutomine', false)
      await resetBaseFee()
      await tell('anvil_setBlockTimestampInterval', 3)
      await send({ wallet: 0, type: 2, price: 1, message: { data: BELL_CODE } })
      await tell('evm_mine')
      for (const one of fc.sample(round, { seed, numRuns: 8 })) {
        const snapshots = await tell('evm_snapshot')
        for (const args of one.settings) await tell(...args)
        // anvil does not take these back.
        for (const args of one.isUndone ? [] : one.plans) await tell(...args)
        if (one.skippedSeconds) {
          const { timestamp } = await nodes[0]('eth_getBlockByNumber', 'latest', false)
          await tell('evm_setNextBlockTimestamp', Number(timestamp) + one.skippedSeconds)
        }
        const hashes = []
        for (const fields of one.transactions) hashes.push(await send(fields))
        if (one.dropsLast && hashes.length > 1) await ask('anvil_dropTransaction', hashes.at(-1))
        await ask('txpool_status')
        await ask('eth_call', { data: BLOCK_READER }, 'pending')
        await ask('eth_getStorageAt', BELL, '0x0', 'pending')
        await tell('anvil_mine', toQuantity(one.blocks))
        if (one.isUndone) {
          await Promise.all(nodes.map((to, at) => to('evm_revert', snapshots[at])))
          await resetBaseFee()
        }
        for (const hash of hashes) await ask('eth_getTransactionReceipt', hash)
        for (const address of ACCOUNTS) await ask('eth_getBalance', address, 'latest')
        const call = { from: ACCOUNTS[1], to: BELL, data: word(9) }
        await ask('eth_estimateGas', call)
        await ask('eth_createAccessList', call, 'latest')
        await ask('eth_call', call, 'latest', { [BELL]: { stateDiff: { [word(0)]: word(77) } } })
      }

      // After a revert, a call at anvil's latest block still reads the undone base fee.
      await tell('evm_mine')
      const latest = Number(await ask('eth_blockNumber'))
      for (let number = 1; number <= latest; number++) {
        await ask('eth_getBlockByNumber', toQuantity(number), true)
        await ask('eth_call', { data: BLOCK_READER }, toQuantity(number))
        await ask('eth_getStorageAt', BELL, '0x0', toQuantity(number))
      }
      await ask('eth_getLogs', { fromBlock: '0x0' })
      await ask('eth_getLogs', { fromBlock: '0x3', toBlock: '0x8', topics: [[word(1), word(2)]] })
    })
  }
})
