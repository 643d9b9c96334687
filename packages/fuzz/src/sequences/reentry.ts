import { decodeAbi, formatValues } from '#cheatcodes'
import type { InvariantConfig } from '#compiler'
import {
  type Address,
  andFinally,
  andThen,
  type Call,
  type Chain,
  type DeferredAnswer,
  type Inspector,
} from '#evm'
import { Dictionary } from '../dictionary.ts'
import { Generator } from '../generator.ts'
import { Random } from '../random.ts'
import type { Action } from './steps.ts'

const OVERRIDE_PERCENT = 90
const CALL_BACK_PERCENT = 80

/**
 * forge's `call_override`: the callee of a call from or to a target turns hostile. It takes the
 * value, and then calls a target, most often its caller, in place of running its own code.
 */
export class Reentry implements Inspector {
  /** The calls that it has made in this transaction, as people read them. */
  made: string[] = []
  private readonly chain: Chain
  private readonly spared: Address
  private readonly config: InvariantConfig
  private actions: readonly Action[] = []
  private seed = 0n
  private generator: Generator | undefined = undefined
  private isInside = false

  /** The calls that `spared` makes are left alone. */
  constructor(chain: Chain, spared: Address, config: InvariantConfig) {
    this.chain = chain
    this.spared = spared
    this.config = config
  }

  /** The seed alone decides what it does in the next transaction, so that a sequence can be replayed. */
  prepare(seed: bigint, actions: readonly Action[]): void {
    this.seed = seed
    this.actions = actions
  }

  enter(call: Call): DeferredAnswer | undefined {
    if (call.depth === 0) {
      this.generator = undefined
      this.made = []
    }
    if (!this.mayOverride(call)) return undefined
    const generator = this.ownGenerator()
    const { random } = generator.sources
    if (!random.chance(OVERRIDE_PERCENT)) return undefined
    const ofCaller = this.actions.filter(({ target }) => target.address === call.caller)
    const action = random.pick(
      ofCaller.length > 0 && random.chance(CALL_BACK_PERCENT) ? ofCaller : this.actions,
    )
    const data = action.calldata(generator.input(action.parameters, action.fixtures))
    const { address, contract, method } = action.target
    const args = formatValues(method.inputs, decodeAbi(method.inputs, data, 4))
    this.made.push(`${contract.name}.${method.abi.name}(${args})`)

    const { depth, gasLimit, target: caller } = call
    return () => {
      this.isInside = true
      const outcome = andFinally(
        () => this.chain.call({ caller, target: address, data, gasLimit, depth: depth + 1 }),
        () => {
          this.isInside = false
        },
      )
      return andThen(outcome, ({ status, output, gasUsed }) => ({
        status: status === 'success' ? status : 'revert',
        output,
        gasUsed: status === 'halt' ? gasLimit : gasUsed,
      }))
    }
  }

  private mayOverride({ depth, kind, isStatic, caller, target }: Call): boolean {
    if (depth === 0 || kind !== 'call' || isStatic || this.isInside) return false
    // A storage hook's callback keeps the suite's own books.
    if (caller === this.spared || this.chain.isAside) return false
    return this.actions.some(({ target: { address } }) => address === caller || address === target)
  }

  private ownGenerator(): Generator {
    this.generator ??= new Generator({
      random: new Random(this.seed, 'reentry'),
      dictionary: new Dictionary(this.config),
      dictionaryWeight: 0,
      literals: () => [],
      isReserved: () => false,
    })
    return this.generator
  }
}
