import {
  andFinally,
  andThen,
  type Call,
  type DeferredAnswer,
  type Inspector,
} from '../../../evm/src/index.ts'
import { describeCounterexample } from '../counterexample.ts'
import type { Executor } from '../executor.ts'
import { Dictionary } from '../fuzz/dictionary.ts'
import { Generator } from '../fuzz/generator.ts'
import { Random } from '../fuzz/random.ts'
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
  private readonly executor: Executor
  private actions: readonly Action[] = []
  private seed = 0n
  private generator: Generator | undefined
  private isInside = false

  constructor(executor: Executor) {
    this.executor = executor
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
    this.made.push(
      `${contract.name}.${method.abi.name}(${describeCounterexample(method.inputs, data).args})`,
    )

    const { depth, gasLimit, target: caller } = call
    return () => {
      this.isInside = true
      const outcome = andFinally(
        () =>
          this.executor.chain.call({ caller, target: address, data, gasLimit, depth: depth + 1 }),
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
    if (caller === this.executor.target) return false
    return this.actions.some(({ target: { address } }) => address === caller || address === target)
  }

  private ownGenerator(): Generator {
    this.generator ??= new Generator({
      random: new Random(this.seed, 'reentry'),
      dictionary: new Dictionary(this.executor.config.invariant),
      dictionaryWeight: 0,
      literals: () => [],
      isReserved: () => false,
    })
    return this.generator
  }
}
