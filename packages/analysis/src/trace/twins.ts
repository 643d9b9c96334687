import { Buffer } from 'node:buffer'
import { type Build, type Code, qualifiedName } from '#compiler'
import { type Address, fromHex, type TransactionResult, toAddress } from '#evm'
import { Catalog, codeAt, codeOf, type KnownCode, linkRanges } from './catalog.ts'
import { type RecordedTransaction, replay } from './replay.ts'

/** Twins are kept at addresses that count up from here, which no contract has a reason to use. */
const FIRST_HOME = 0x7c0e4a9en << 128n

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
  private templateOf(code: Uint8Array): Code | undefined {
    const { contract, kind = 'deployed' } = this.real.identify(code) ?? {}
    const { build } = this.catalog
    const namesakes = build.contracts.filter(
      ({ source, name }) => source === contract?.source && name === contract.name,
    )
    const match = namesakes.find(({ version }) => version === contract?.version) ?? namesakes[0]
    return match && build.details(match)[kind]
  }

  /** Accounts keep their real code, so that its size and hash stay as they were. */
  async replay(transaction: RecordedTransaction): Promise<TransactionResult> {
    const { world, inspectors } = transaction.chain
    const homes = new Map<Uint8Array, Address>()
    const redirection = inspectors.append('twins', {
      enter: (call) => {
        const twin = this.of(codeOf(world, call))
        if (!twin) return
        if (call.isCreation) return void call.replaceInitCode(twin)
        const home = homes.get(twin) ?? toAddress(FIRST_HOME + BigInt(homes.size))
        homes.set(twin, home)
        if (codeAt(world, home).length === 0) world.setCode(home, twin)
        call.codeAddress = home
      },
    })
    return replay(transaction).finally(redirection.remove)
  }

  private make({ code }: KnownCode, actual: Uint8Array): Uint8Array | undefined {
    const twin = this.templateOf(actual)
    if (!twin) return undefined
    const bytes = new Uint8Array(Buffer.concat([twin.bytes, actual.subarray(code.bytes.length)]))
    for (const [id, ranges] of linkRanges(twin)) {
      const library = this.real.build.libraries.find((one) => qualifiedName(one.contract) === id)
      if (library) for (const { start } of ranges) bytes.set(fromHex(library.address), start)
    }
    return copyImmutables(code, actual, twin, bytes) ? bytes : undefined
  }
}
