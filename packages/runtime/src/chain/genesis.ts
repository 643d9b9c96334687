import {
  type Address,
  type Chain,
  isAtLeast,
  mismatch,
  NO_BYTES,
  objectOf,
  oneOf,
  onlyFields,
  optional,
  readAddress,
  readQuantity,
  whenLoaded,
} from '#evm'
import { installCreate2Deployer } from '#project'
import { testKeys } from '../accounts.ts'
import type { RuntimeOptions } from '../types.ts'
import { GWEI } from './fees.ts'
import { type BlockRules, wallSeconds } from './next-block.ts'

const MOST_ACCOUNTS = 10_000n
const maybeQuantity = optional(readQuantity)

const readOptions = objectOf({
  accounts: optional(onlyFields(objectOf({ count: maybeQuantity, balance: maybeQuantity }))),
  clock: optional(oneOf('still', 'wall')),
  fees: optional(oneOf('fixed', 'market')),
  prevRandao: optional(oneOf('fixed', 'changing')),
  firstBlock: optional(
    onlyFields(
      objectOf({
        chainId: maybeQuantity,
        number: maybeQuantity,
        timestamp: maybeQuantity,
        gasLimit: maybeQuantity,
        baseFee: maybeQuantity,
        coinbase: optional(readAddress),
      }),
    ),
  ),
})

type Options = ReturnType<typeof readOptions>

/** How a chain starts: its accounts, its first block and the rules for later ones. */
export class Genesis {
  readonly keys: ReadonlyMap<Address, bigint>
  readonly rules: BlockRules
  private readonly balance: bigint
  private readonly firstBlock: Options['firstBlock']

  constructor(given: Pick<RuntimeOptions, keyof Options>) {
    const { accounts, clock, fees, prevRandao, firstBlock } = readOptions(given, 'options')
    const { count = 10n, balance = 10_000n * 10n ** 18n } = accounts ?? {}
    if (count < 1n || count > MOST_ACCOUNTS) {
      throw mismatch('options.accounts.count', `from 1 to ${MOST_ACCOUNTS}`, given.accounts?.count)
    }
    this.keys = testKeys(Number(count))
    this.balance = balance
    this.firstBlock = firstBlock
    this.rules = {
      followsWallClock: clock === 'wall',
      hasFeeMarket: fees === 'market',
      variesPrevRandao: prevRandao === 'changing',
    }
  }

  async furnish(chain: Chain): Promise<void> {
    const { world } = chain
    const fund = (account: Address): void => {
      world.setBalance(account, this.balance)
      // Their keys are public, so on live chains they delegate to contracts that take what they get.
      if (world.code(account).length > 0) world.setCode(account, NO_BYTES)
    }
    await whenLoaded(() => installCreate2Deployer(chain))
    await Promise.all([...this.keys.keys()].map((account) => whenLoaded(() => fund(account))))
  }

  /** A fork goes on from its own time and base fee. */
  setBlock({ world: { block }, forks, hardfork }: Chain): void {
    const { followsWallClock, hasFeeMarket } = this.rules
    if (forks.activeId === undefined) {
      if (followsWallClock) block.timestamp = BigInt(wallSeconds())
      if (hasFeeMarket && isAtLeast(hardfork, 'london')) block.baseFee ||= GWEI
    }
    const given = Object.entries(this.firstBlock ?? {}).filter(([, value]) => value !== undefined)
    Object.assign(block, Object.fromEntries(given))
  }
}
