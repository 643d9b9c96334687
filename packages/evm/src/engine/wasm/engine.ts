import { EVM, type EVMResult, type EVMRunCallOpts, Message } from '@ethereumjs/evm'
import type { Address } from '../../bytes.ts'
import { HARDFORKS, type Hardfork } from '../../hardfork.ts'
import type { Outcome } from '../../inspector.ts'
import type { MaybePromise } from '../../maybe-promise.ts'
import { PRECOMPILE } from '../../state/protocol.ts'
import type { Store } from '../../state/store.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import type { CallRequest } from '../../transaction/types.ts'
import { Branches } from '../branches.ts'
import type { Engine, EngineContext } from '../engine.ts'
import { Feedback } from '../feedback.ts'
import type { OnMarker, Paths } from '../markers.ts'
import { kindOf, MessageCall } from '../message-call.ts'
import { evmOptions } from '../options.ts'
import type { Callbacks } from './callbacks.ts'
import type { Core } from './core.ts'
import type { CoreFrame } from './frame.ts'
import { MessageLoop } from './message-loop.ts'
import { MEMORY_LIMIT } from './protocol.ts'
import type { Watch } from './watch.ts'

/** An ethereumjs EVM whose bytecode and plain calls run in the WebAssembly core. */
export class WasmEngine extends EVM implements Engine {
  readonly plainCalls: Watch
  private readonly core: Core
  private readonly context: EngineContext<StoreLedger>
  private readonly store: Store
  private readonly callbacks: Callbacks
  private readonly loop: MessageLoop
  private knownFeedback: Feedback | undefined = undefined
  private knownBranches: Branches | undefined = undefined

  constructor(context: EngineContext<StoreLedger>, hardfork: Hardfork) {
    super(evmOptions(context.ledger.store, hardfork, context.limits))
    this.context = context
    this.store = context.ledger.store
    this.loop = new MessageLoop(context, this.events, {
      find: (address) => this.getPrecompile(address),
      run: ({ code, data, gasLimit }) => this.runPrecompile(code as never, data, gasLimit),
    })
    this.plainCalls = this.loop.watch
    this.callbacks = this.loop.callbacks
    this.core = this.callbacks.core
    this.store.setCell(MEMORY_LIMIT, context.limits.memory)
  }

  get evm(): EVM {
    return this
  }

  get call(): MessageCall {
    return this.loop.call
  }

  get frame(): CoreFrame | undefined {
    return this.core.frame
  }

  get feedback(): Feedback {
    this.knownFeedback ??= new Feedback(this.store.heap, this.core.exports, () =>
      this.core.discardCode(),
    )
    return this.knownFeedback
  }

  get branches(): Branches {
    this.knownBranches ??= new Branches(this.store.heap, this.core.exports, () =>
      this.core.discardCode(),
    )
    return this.knownBranches
  }

  watchMarkers(onMarker: OnMarker): Paths {
    const { core } = this
    this.callbacks.onMarker = onMarker
    core.exports.startCoverage()
    core.discardCode()
    return {
      get discoveries() {
        return core.exports.countDiscoveries()
      },
      forget: () => core.discardCode(),
    }
  }

  /** The stock interpreter's opcode tables are never used, and take a millisecond to build. */
  override getActiveOpcodes(): ReturnType<EVM['getActiveOpcodes']> {
    return new Map()
  }

  override async runCall(options: EVMRunCallOpts): Promise<EVMResult> {
    const message = options.message ?? new Message({ gasLimit: 0xffffffn, ...options })
    return this.run(new MessageCall(kindOf(message), message, this.context.ledger))
  }

  get pricedHardfork(): Hardfork {
    return HARDFORKS[this.core.exports.getPricedRevision()]!
  }

  priceAs(hardfork: Hardfork): void {
    this.core.exports.setPricedRevision(HARDFORKS.indexOf(hardfork))
  }

  refresh(hardfork = this.callbacks.hardfork): void {
    const first = this.context.firstHardfork ?? hardfork
    this.core.setHardforks(hardfork, first, this.store.prewarmed.hardfork ?? first)
    this.callbacks.hardfork = hardfork
    const precompiles = [...this.precompiles.keys()].map((key): Address => `0x${key}`)
    this.store.assignTrait(PRECOMPILE, precompiles)
  }

  run(call: MessageCall): MaybePromise<EVMResult> {
    return this.loop.run(call)
  }

  runPlainly(request: CallRequest, gasLimit: bigint): MaybePromise<Outcome> | undefined {
    return this.loop.runPlainly(request, gasLimit)
  }
}
