import { isAssumeRejection } from '#cheatcodes'
import type { Contract } from '#compiler'
import {
  type Address,
  andFinally,
  andThen,
  type Call,
  type MaybePromise,
  type Outcome,
  type Subscription,
  type TransactionResult,
} from '#evm'
import { Catalog } from '../trace/catalog.ts'
import type { Scene, Send } from '../trace/replay.ts'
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
export class GasMeter {
  private readonly catalog: Catalog
  private readonly subscription: Subscription
  /** forge knows a contract only by its creation, so etched and forked ones are left out. */
  private created = new Map<Address, Contract>()
  private samples: GasSample[] = []
  private transactionsLeft = Infinity

  constructor({ chain, build }: Scene) {
    this.catalog = Catalog.of(build)
    this.subscription = chain.inspectors.watch({
      exit: (call, outcome) => void this.sample(call, outcome),
    })
    this.subscription.setActive(false)
  }

  /** Its result goes back to the present samples, and has `limit` more transactions sampled. */
  save(): (limit: number) => void {
    const [created, samples] = [[...this.created], [...this.samples]]
    return (limit) => {
      this.created = new Map(created)
      this.samples = [...samples]
      this.transactionsLeft = limit
    }
  }

  measure(send: Send): MaybePromise<TransactionResult> {
    if (this.transactionsLeft <= 0) return send()
    const count = this.samples.length
    this.subscription.setActive(true)
    const running = andFinally(send, () => this.subscription.setActive(false))
    return andThen(running, (result) => {
      if (isAssumeRejection(result.output)) this.samples.length = count
      else this.transactionsLeft--
      return result
    })
  }

  read(): { gasSamples: GasSample[] } {
    return { gasSamples: this.samples }
  }

  private sample(call: Call, { status, gasUsed }: Outcome): void {
    // Only the calls of a transaction's target are isolated, and those further in would look too cheap.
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
