import { Buffer } from 'node:buffer'
import { type Build, type Code, qualifiedName } from '#compiler'
import {
  type Address,
  fromHex,
  type MaybePromise,
  SCRATCH_ACCOUNTS,
  type TransactionResult,
  toAddress,
} from '#evm'
import { Catalog, codeAt, codeOf, type KnownCode, linkRanges } from './catalog.ts'
import { type RecordedTransaction, replay } from './replay.ts'

/** What forge gives a test. */
const PLENTY_OF_GAS = 1n << 30n

/** A twin needs more gas than the real code, whose limit may be an exact estimate. */
function gasForTwin(limit: bigint, { status, gasUsed, intrinsicGas }: TransactionResult): bigint {
  const hasRunDry = status !== 'success' && (gasUsed - intrinsicGas) * 10n > limit * 9n
  if (hasRunDry || limit >= PLENTY_OF_GAS) return limit
  const ample = limit * 32n + 1_000_000n
  return ample < PLENTY_OF_GAS ? ample : PLENTY_OF_GAS
}

/** Immutables go by AST ids, whose order is the same in every run of solc but whose values are not. */
function copyImmutables(real: Code, deployed: Uint8Array, twin: Code, into: Uint8Array): boolean {
  const ids = Object.keys(real.immutableReferences).filter((id) => /^\d+$/.test(id))
  const twinIds = Object.keys(twin.immutableReferences).filter((id) => /^\d+$/.test(id))
  const isOneToOne = ids.length === twinIds.length
  // The optimizer drops an immutable that only dead code reads.
  if (!isOneToOne && !ids.every((id) => twinIds.includes(id))) return false
  for (const [index, id] of ids.entries()) {
    const { start = 0, length = 0 } = real.immutableReferences[id]?.[0] ?? {}
    for (const range of twin.immutableReferences[isOneToOne ? (twinIds[index] as string) : id] ??
      []) {
      into.set(deployed.subarray(start, start + length), range.start)
    }
  }
  return true
}

/** Puts the code of a twin build in the place of the real code, for the length of a replay. */
export class Twins {
  readonly catalog: Catalog
  private readonly real: Catalog
  private readonly made = new WeakMap<Uint8Array, Uint8Array | undefined>()

  constructor(real: Build, twin: Build) {
    this.real = Catalog.of(real)
    this.catalog = Catalog.of(twin)
  }

  /** The twin of some real code, with the same immutables, libraries and constructor arguments. */
  of(code: Uint8Array): Uint8Array | undefined {
    if (!this.made.has(code)) {
      const known = this.real.identify(code)
      this.made.set(code, known && this.make(known, code))
    }
    return this.made.get(code)
  }

  /** The twin as the compiler made it. */
  private templateOf({ contract, kind }: KnownCode): Code | undefined {
    const { build } = this.catalog
    const namesakes = build.contracts.filter(
      ({ source, name }) => source === contract.source && name === contract.name,
    )
    const match = namesakes.find(({ version }) => version === contract.version) ?? namesakes[0]
    return match && build.details(match)[kind]
  }

  /** Accounts keep their real code, so that its size and hash stay as they were. */
  replay(transaction: RecordedTransaction): MaybePromise<TransactionResult> {
    const { chain, result } = transaction
    const { world, inspectors } = chain
    let gasLimit: bigint | undefined
    const homes = new Map<Uint8Array, Address>()
    const redirection = inspectors.append('twins', {
      enter: (call) => {
        // On a fork, a hook may run twice for one call.
        if (call.depth === 0) {
          gasLimit ??= gasForTwin(call.gasLimit, result)
          call.gasLimit = gasLimit
        }
        // An isolated call runs its target's code, whatever `mockFunction` has chosen.
        if (call.kind === 'call' && chain.isolatesAt(call.depth)) call.codeAddress = call.target
        const twin = this.of(codeOf(world, call))
        if (!twin) return
        if (call.isCreation) return void call.replaceInitCode(twin)
        const home =
          homes.get(twin) ??
          toAddress(BigInt(SCRATCH_ACCOUNTS.padEnd(42, '0')) + BigInt(homes.size))
        homes.set(twin, home)
        if (codeAt(world, home).length === 0) world.setCode(home, twin)
        call.codeAddress = home
      },
    })
    return replay(transaction, redirection.remove, chain.liftSizeLimits())
  }

  private make(known: KnownCode, actual: Uint8Array): Uint8Array | undefined {
    const { code } = known
    const twin = this.templateOf(known)
    if (!twin) return undefined
    const bytes = new Uint8Array(Buffer.concat([twin.bytes, actual.subarray(code.bytes.length)]))
    const links = new Map(linkRanges(code))
    for (const [id, ranges] of linkRanges(twin)) {
      const [link] = links.get(id) ?? []
      const library = this.real.build.libraries.find((one) => qualifiedName(one.contract) === id)
      const address = link
        ? actual.subarray(link.start, link.start + link.length)
        : library && fromHex(library.address)
      if (address) for (const { start } of ranges) bytes.set(address, start)
    }
    return copyImmutables(code, actual, twin, bytes) ? bytes : undefined
  }
}
