import { isAssumeRejection } from '../../../cheatcodes/src/index.ts'
import type { Contract } from '../../../compiler/src/index.ts'
import {
  type Address,
  andFinally,
  andThen,
  type Call,
  type MaybePromise,
  type Outcome,
  type Subscription,
  type TransactionResult,
  toHex,
  type UnsignedRequest,
} from '../../../evm/src/index.ts'
import type { Test } from '../discovery.ts'
import type { Executor } from '../executor.ts'
import type { Meter, Readings } from '../meter.ts'
import { Catalog } from '../trace/catalog.ts'
import { catchAllOf, ownSignature, Signatures } from '../trace/signatures.ts'

/** A call or creation that counts in the gas report. */
export type GasSample = { contract: string } & (
  | { signature: string; gas: bigint }
  | { size: number; gas: bigint | undefined }
)

/** Whether calldata is a selector and whole words, give or take a tail of zeros. */
function isAbiCall(data: Uint8Array): boolean {
  if (data.length < 4) return false
  return data.subarray(data.length - ((data.length - 4) % 32)).every((byte) => byte === 0)
}

/** Takes the samples that forge takes. The chain must isolate calls. */
export class GasMeter implements Meter {
  private readonly executor: Executor
  private readonly catalog: Catalog
  private readonly subscription: Subscription
  /** forge knows a contract only by its creation, so etched and forked ones are left out. */
  private created = new Map<Address, Contract>()
  private samples: GasSample[] = []
  private setUp: { created: Map<Address, Contract>; samples: GasSample[] } | undefined
  private invariant: Test | undefined
  private transactionsLeft = Infinity

  constructor(executor: Executor) {
    this.executor = executor
    this.catalog = Catalog.of(executor.project.build)
    this.subscription = executor.chain.inspectors.watch({
      exit: (call, outcome) => void this.sample(call, outcome),
    })
    this.subscription.setActive(false)
  }

  startSuite(): void {
    this.created = new Map()
    this.samples = []
    this.setUp = undefined
    this.invariant = undefined
    this.transactionsLeft = Infinity
  }

  startTest(test: Test): void {
    const { fuzz, invariant } = this.executor.config
    this.setUp ??= { created: this.created, samples: this.samples }
    this.created = new Map(this.setUp.created)
    this.samples = [...this.setUp.samples]
    this.invariant = test.kind === 'invariant' ? test : undefined
    this.transactionsLeft = test.kind === 'fuzz' ? fuzz.gasReportSamples : Infinity
    if (this.invariant) this.transactionsLeft = invariant.gasReportSamples * invariant.depth
  }

  transact(request: UnsignedRequest): MaybePromise<TransactionResult> {
    const { chain, target } = this.executor
    const isCheck = request.target === target && toHex(request.data) === this.invariant?.selector
    if (isCheck || this.transactionsLeft <= 0) return chain.transact(request)
    const count = this.samples.length
    this.subscription.setActive(true)
    const running = andFinally(
      () => chain.transact(request),
      () => this.subscription.setActive(false),
    )
    return andThen(running, (result) => {
      if (isAssumeRejection(result.output)) this.samples.length = count
      else this.transactionsLeft--
      return result
    })
  }

  read(): Readings {
    return { gasSamples: this.samples }
  }

  private sample(call: Call, { status, gasUsed }: Outcome): void {
    // Only the test's own calls are transactions, and those further in would look too cheap.
    const gas = call.depth <= 1 || (call.kind !== 'call' && !call.isCreation) ? gasUsed : undefined
    if (call.isCreation) {
      const contract = status === 'success' && this.catalog.identify(call.initCode)?.contract
      if (!contract) return
      this.created.set(call.target, contract)
      this.samples.push({ contract: contract.id, size: call.initCode.length, gas })
      return
    }
    const contract = this.created.get(call.codeAddress)
    const signature = contract && this.signatureOf(contract, call.data)
    if (signature && gas !== undefined) this.samples.push({ contract: contract.id, signature, gas })
  }

  private signatureOf(contract: Contract, data: Uint8Array): string | undefined {
    const { build } = this.catalog
    if (!isAbiCall(data)) return catchAllOf(build, contract, data)
    return (
      ownSignature(contract, data) ??
      catchAllOf(build, contract, data) ??
      Signatures.of(build).function(data)?.text
    )
  }
}
