import { isAssumeRejection } from '#cheatcodes'
import type { Build, Contract } from '#compiler'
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
import type { RecordedCall } from '../trace/call-recorder.ts'
import { Catalog } from '../trace/catalog.ts'
import type { Scene, Send } from '../trace/replay.ts'
import { catchAllOf, mutabilityOf, ownSignature } from '../trace/signatures.ts'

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

function signatureOf(build: Build, contract: Contract, data: Uint8Array): string | undefined {
  if (!isAbiCall(data)) return catchAllOf(build, contract, data)
  return (
    ownSignature(contract, data) ??
    catchAllOf(build, contract, data) ??
    Catalog.of(build).signatures.function(data)?.text
  )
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
    const isIsolated = call.depth <= 1 && !call.isLinked
    const gas = isIsolated || (call.kind !== 'call' && !call.isCreation) ? gasUsed : undefined
    if (call.isCreation) {
      const contract = status === 'success' && this.catalog.identify(call.initCode)?.contract
      if (!contract) return
      this.created.set(call.target, contract)
      this.samples.push({ contract: contract.id, size: call.initCode.length, gas })
      return
    }
    const contract = this.created.get(call.codeAddress)
    const signature = contract && signatureOf(this.catalog.build, contract, call.data)
    if (signature && gas !== undefined) this.samples.push({ contract: contract.id, signature, gas })
  }
}

/** Whether calls begin with a view function, perhaps behind a proxy. */
function isRead(catalog: Catalog, calls: readonly RecordedCall[]): boolean {
  const { data } = calls[0] as RecordedCall
  const owner = calls
    .map(({ code }) => catalog.identify(code)?.contract)
    .find((contract) => contract && ownSignature(contract, data))
  const mutability = owner && mutabilityOf(catalog.build, owner, data)
  return mutability === 'view' || mutability === 'pure'
}

/**
 * The samples of what a client has sent: a transaction whose receipt says `paid`, or else an
 * `eth_call`. They are those of an isolated call or a static call that a Solidity test makes.
 */
export function sampleCalls(
  build: Build,
  calls: readonly RecordedCall[],
  paid: bigint | undefined,
): GasSample[] {
  const catalog = Catalog.of(build)
  // A transaction that is only tried out would look cheaper than it is.
  if (paid === undefined && !isRead(catalog, calls)) return []
  return calls.flatMap(({ code, data, depth, kind, isCreation, outcome }): GasSample | [] => {
    const contract = catalog.identify(code)?.contract
    if (!contract) return []
    const inner = kind === 'call' || isCreation ? undefined : outcome.gasUsed
    const gas = depth === 0 ? (paid ?? outcome.gasUsed) : inner
    if (isCreation)
      return outcome.status === 'success' ? { contract: contract.id, size: code.length, gas } : []
    const signature = signatureOf(build, contract, data)
    return signature && gas !== undefined ? { contract: contract.id, signature, gas } : []
  })
}
