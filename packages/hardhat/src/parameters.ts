import type { Family } from '#cheatcodes'
import type { Config } from '#compiler'
import { HARDFORKS, type Hardfork, InputError, mismatch } from '#evm'
import type { CheatvmConfig } from '#project'
import type { RuntimeOptions } from '#runtime'

type Integer = bigint | number

/** The settings of a simulated network, as in a Hardhat config. */
export interface NetworkOverride {
  accounts?: { count?: number; accountsBalance?: Integer | string }
  allowUnlimitedContractSize?: boolean
  blockGasLimit?: Integer
  chainId?: number
  coinbase?: string
  forking?: {
    url: string
    enabled?: boolean
    blockNumber?: Integer
    httpHeaders?: Record<string, string>
  }
  hardfork?: Hardfork | 'merge'
  initialBaseFeePerGas?: Integer
  initialDate?: Date | string
  mining?: { auto?: boolean }
}

/** Hardhat's parameters, and the settings of cheatvm.config.ts. */
export interface NetworkParameters<Families extends Family = Family> extends CheatvmConfig {
  network?: string
  chainType?: 'generic' | 'l1'
  override?: NetworkOverride
  cheatcodes?: readonly Families[]
  /** Whether the limits of a real chain on code size and gas apply. Defaults to true. */
  chainLimits?: boolean
  /** By default, the nearest folder with a foundry.toml. */
  root?: string | URL
}

/** Those of Hardhat itself and of its project templates. */
const SIMULATED_NETWORKS = ['default', 'hardhat', 'hardhatMainnet']
const COINBASE = '0xc014ba5ec014ba5ec014ba5ec014ba5ec014ba5e'
const BLOCK_GAS = 60_000_000n
const CHAIN_ID = 31_337

/** To ignore a setting would give another chain than the test means. */
export function refuseOthers(name: string, others: object): void {
  const [key] = Object.entries(others).find(([, value]) => value !== undefined) ?? []
  if (key) throw new InputError(`${name}.${key} is not supported. docs/hardhat.md lists what is.`)
}

function secondsOf(date: Date | string): number {
  const time = new Date(date).getTime()
  if (Number.isNaN(time)) throw mismatch('override.initialDate', 'a date', date)
  return Math.floor(time / 1000)
}

/** Hardhat's defaults, beneath the settings that foundry.toml shares with Hardhat. */
interface Network<Families extends Family> {
  readonly options: RuntimeOptions<Families>
  readonly minesAutomatically: boolean
  adjust(config: Config): Config
}

export function readParameters<Families extends Family>(
  parameters: NetworkParameters<Families>,
): Network<Families> {
  const { network = 'default', chainType = 'generic', override = {}, ...ours } = parameters
  if (!SIMULATED_NETWORKS.includes(network)) {
    throw new InputError(
      `there is no network named "${network}", since cheatvm does not read Hardhat's config. Give its settings instead: network.create({ override: { … } }).`,
    )
  }
  if (!['generic', 'l1'].includes(chainType))
    throw mismatch('chainType', 'generic or l1', chainType)
  if (Array.isArray(override.accounts)) {
    throw new InputError(
      'override.accounts cannot list keys. Make each an ethers Wallet, and fund it with setBalance.',
    )
  }
  const {
    accounts: { count = 20, accountsBalance, ...otherAccounts } = {},
    mining: { auto = true, ...otherMining } = {},
    allowUnlimitedContractSize,
    blockGasLimit,
    chainId,
    coinbase = COINBASE,
    forking,
    hardfork,
    initialBaseFeePerGas,
    initialDate,
    ...others
  } = override
  refuseOthers('override', others)
  refuseOthers('override.accounts', otherAccounts)
  refuseOthers('override.mining', otherMining)
  const fork = forking?.enabled === false ? undefined : forking

  return {
    options: {
      ...ours,
      accounts: {
        count,
        balance: accountsBalance === undefined ? undefined : BigInt(accountsBalance),
      },
      clock: 'wall',
      fees: 'market',
      prevRandao: 'changing',
      fork: fork && { url: fork.url, blockNumber: fork.blockNumber, headers: fork.httpHeaders },
      firstBlock: {
        chainId,
        coinbase,
        gasLimit: blockGasLimit,
        baseFee: initialBaseFeePerGas,
        timestamp: initialDate === undefined ? undefined : secondsOf(initialDate),
      },
    },
    minesAutomatically: auto,
    adjust: (config) => ({
      ...config,
      blockNumber: 0n,
      // Hardhat keeps its own chain id on a fork, and runs the latest rules whatever solc targets.
      chainId: config.chainId ?? BigInt(CHAIN_ID),
      hardfork: readHardfork(hardfork) ?? config.hardfork ?? 'osaka',
      blockGasLimit: config.blockGasLimit ?? BLOCK_GAS,
      codeSizeLimit: allowUnlimitedContractSize ? Number.MAX_SAFE_INTEGER : config.codeSizeLimit,
    }),
  }
}

function readHardfork(given: NetworkOverride['hardfork']): Hardfork | undefined {
  if (given === 'merge') return 'paris'
  if (given === undefined || HARDFORKS.includes(given)) return given
  throw mismatch('override.hardfork', `one of ${HARDFORKS.join(', ')}`, given)
}
