import type { Config } from '#compiler'
import {
  type Chain,
  type FailureReason,
  InvalidTransaction,
  isAtLeast,
  MINED,
  type Terms,
} from '#evm'
import { smallest } from './transaction.ts'

/** EIP-170. */
const CODE_SIZE = 24_576
/** anvil's. */
const BLOCK_GAS = 30_000_000n
const REMEDY = 'To lift the limits of a real chain, use createRuntime({ chainLimits: false }).'

/** What the runtime refuses because a real chain would. */
export class ChainLimits {
  readonly isOn: boolean
  readonly codeSize: number | undefined
  readonly blockGas: bigint
  readonly gasCap: Terms['gasCap']
  private readonly remedy: string

  constructor(config: Config, isOn: boolean, remedy = REMEDY) {
    this.remedy = remedy
    this.isOn = isOn
    this.codeSize = isOn ? (config.codeSizeLimit ?? CODE_SIZE) : undefined
    this.blockGas = isOn ? (config.blockGasLimit ?? BLOCK_GAS) : config.gasLimit
    this.gasCap = isOn ? MINED.gasCap : undefined
  }

  /** The most gas that a transaction may have. */
  mostGas({ world, hardfork }: Chain, { gasLimit } = world.block): bigint {
    return this.gasCap && isAtLeast(hardfork, 'osaka') ? smallest(this.gasCap, gasLimit) : gasLimit
  }

  /** Adds the remedy to a refusal that a limit has caused. */
  explainRefusal(error: unknown): void {
    if (!this.isOn || !(error instanceof InvalidTransaction)) return
    if (['gasCap', 'blockGasLimit', 'initCodeSize'].includes(error.fault?.rule ?? '')) {
      error.message += `. ${this.remedy}`
    }
  }

  /** What to add to the reason of a failed transaction, given why its frames have halted. */
  explainHalts(halts: ReadonlySet<FailureReason>, gasUsed: bigint, chain: Chain): string {
    const { codeSize } = this
    if (codeSize === undefined) return ''
    const most = this.mostGas(chain)
    // Each frame above the one that ran out has kept a 64th.
    const isOutOfGas =
      [...halts].some((halt) => /OOG|OutOfGas/.test(halt)) && gasUsed > most - most / 8n
    const limit =
      (halts.has('CreateContractSizeLimit') && `A contract may have ${codeSize} bytes of code`) ||
      (halts.has('CreateInitCodeSizeLimit') && `Init code may have ${2 * codeSize} bytes`) ||
      (isOutOfGas && `A transaction may use ${most} gas`)
    return limit ? `. ${limit}. ${this.remedy}` : ''
  }
}
