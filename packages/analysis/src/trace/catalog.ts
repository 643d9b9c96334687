import { RevertDecoder } from '#cheatcodes'
import type { Build, ByteRange, Code, Contract } from '#compiler'
import {
  type Address,
  asBuffer,
  type Call,
  delegateOf,
  NO_BYTES,
  Opcode,
  StateMiss,
  type World,
} from '#evm'
import { Signatures } from './signatures.ts'
import { type Place, type Program, placeIn, readProgram } from './source/program.ts'
import { SourceFile } from './source/source-file.ts'
import { SourceMapCursor } from './source/source-map.ts'

/** The creation or deployed code of one of the project's contracts. */
export interface KnownCode {
  readonly contract: Contract
  readonly kind: 'creation' | 'deployed'
  readonly code: Code
}

interface Candidate extends KnownCode {
  /** The ranges that differ from one deployment to the next, in order. */
  readonly gaps: readonly ByteRange[]
}

/** A library's code starts with a PUSH20 of its own address. */
const OWN_ADDRESS: ByteRange = { start: 1, length: 20 }

export function linkRanges({ linkReferences }: Code): [id: string, ranges: ByteRange[]][] {
  return Object.entries(linkReferences).flatMap(([source, libraries]) =>
    Object.entries(libraries).map(([name, ranges]): [string, ByteRange[]] => [
      `${source}:${name}`,
      ranges,
    ]),
  )
}

function candidateOf(build: Build, contract: Contract, kind: KnownCode['kind']): Candidate {
  const code = build.details(contract)[kind]
  const gaps = [
    ...(code.bytes[0] === Opcode.Push20 ? [OWN_ADDRESS] : []),
    ...Object.values(code.immutableReferences).flat(),
    ...linkRanges(code).flatMap(([, ranges]) => ranges),
  ]
  return { contract, kind, code, gaps: gaps.sort((left, right) => left.start - right.start) }
}

/** Constructor arguments may follow creation code. */
function matches({ kind, code: { bytes }, gaps }: Candidate, actual: Uint8Array): boolean {
  if (kind === 'deployed' ? actual.length !== bytes.length : actual.length < bytes.length) {
    return false
  }
  let from = 0
  for (const { start, length } of [...gaps, { start: bytes.length, length: 0 }]) {
    if (Buffer.compare(bytes.subarray(from, start), actual.subarray(from, start))) return false
    from = start + length
  }
  return true
}

/** The contracts whose selectors the code holds, as a dispatcher does without their leading zeros. */
function withSelectorsIn(code: Uint8Array, contracts: readonly Contract[]): Contract[] {
  const bytes = asBuffer(code)
  return contracts.filter(({ selectors }) =>
    Object.values(selectors).every((hex) => bytes.includes(hex.replace(/^0x(00)*/, ''), 0, 'hex')),
  )
}

/** The code that a call to an account runs. Empty for an account that a fork has yet to fetch. */
export function codeAt(world: Pick<World, 'code'>, address: Address): Uint8Array {
  try {
    const code = world.code(address)
    const delegate = delegateOf(code)
    return delegate ? world.code(delegate) : code
  } catch (error) {
    if (!(error instanceof StateMiss)) throw error
    // The engine asks for the same account next, and reports a fetch that fails.
    error.loading.catch(() => {})
    return NO_BYTES
  }
}

export function codeOf(world: Pick<World, 'code'>, call: Call): Uint8Array {
  return call.isCreation ? call.initCode : codeAt(world, call.codeAddress)
}

const catalogs = new WeakMap<Build, Catalog>()

/** Tells which of a build's contracts some bytecode is, and where its instructions come from. */
export class Catalog {
  readonly build: Build
  readonly errors = new RevertDecoder(() => this.build.errorsAndEvents().errors)
  private index: Signatures | undefined
  private readonly candidates = {
    deployed: new Map<Contract, Candidate>(),
    creation: new Map<Contract, Candidate>(),
  }
  private readonly identified = new WeakMap<Uint8Array, KnownCode | undefined>()
  private readonly programs = new Map<KnownCode, Program>()
  private readonly files = new Map<string, SourceFile>()

  static of(build: Build): Catalog {
    const catalog = catalogs.get(build) ?? new Catalog(build)
    catalogs.set(build, catalog)
    return catalog
  }

  private constructor(build: Build) {
    this.build = build
  }

  get signatures(): Signatures {
    this.index ??= new Signatures(this.build)
    return this.index
  }

  identify(code: Uint8Array): KnownCode | undefined {
    if (code.length === 0) return undefined
    if (!this.identified.has(code)) {
      // Reading every contract of a large build takes tens of megabytes, so the likely ones go first.
      const contracts = this.build.contracts.filter(({ hasCode }) => hasCode)
      const likely = withSelectorsIn(code, contracts)
      this.identified.set(code, this.find(code, likely) ?? this.find(code, contracts))
    }
    return this.identified.get(code)
  }

  program(known: KnownCode): Program {
    let program = this.programs.get(known)
    if (!program) {
      const { sourceIds } = this.build.details(known.contract)
      program = readProgram(known.code.bytes, known.code.sourceMap, (index) => {
        const source = sourceIds[index]
        return source === undefined ? undefined : this.file(source)
      })
      this.programs.set(known, program)
    }
    return program
  }

  /** The places of a few instructions, in the sources that are wanted. It reads far less than `program`. */
  places(
    known: KnownCode,
    positions: ReadonlySet<number>,
    isWanted: (source: string) => boolean,
  ): Map<number, Place> {
    const { sourceIds } = this.build.details(known.contract)
    const places = new Map<number, Place>()
    for (
      const entry = new SourceMapCursor(known.code.bytes, known.code.sourceMap);
      entry.next();
    ) {
      const source = positions.has(entry.counter) ? sourceIds[entry.fileIndex] : undefined
      const place = source && isWanted(source) && placeIn(this.file(source), entry)
      if (place) places.set(entry.counter, place)
    }
    return places
  }

  private file(source: string): SourceFile {
    const file = this.files.get(source) ?? new SourceFile(source, this.build.sourceText(source))
    this.files.set(source, file)
    return file
  }

  private find(code: Uint8Array, contracts: readonly Contract[]): Candidate | undefined {
    for (const kind of ['deployed', 'creation'] as const) {
      const known = this.candidates[kind]
      for (const contract of contracts) {
        const candidate = known.get(contract) ?? candidateOf(this.build, contract, kind)
        known.set(contract, candidate)
        if (candidate.code.bytes.length > 0 && matches(candidate, code)) return candidate
      }
    }
    return undefined
  }
}
