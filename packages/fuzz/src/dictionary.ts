import { asBuffer, findConstants, pushSize } from '#evm'
import type { Random } from './random.ts'

const MAX_CODES = 64
const MAX_LASTING = 1024
const MAX_RECENT = 64
const MAX_NARROW_SIZE = 3

/** Narrow constants are mostly offsets, and would drown the wide ones in a single list. */
interface Constants {
  narrow: bigint[]
  wide: bigint[]
}

const constantsByCode = new WeakMap<Uint8Array, Constants>()

function scanConstants(code: Uint8Array): Constants {
  const bytes = asBuffer(code)
  const narrow = new Set<number>()
  const wide = new Set<string>()
  for (const at of findConstants(code)) {
    const size = pushSize(code[at] as number)
    if (size <= MAX_NARROW_SIZE) narrow.add(bytes.readUIntBE(at + 1, size))
    else wide.add(bytes.toString('hex', at + 1, at + 1 + size))
  }
  return { narrow: [...narrow].map(BigInt), wide: [...wide].map((hex) => BigInt(`0x${hex}`)) }
}

/** Distinct words. When it is full, a new one takes the place of the oldest. */
class Pool {
  readonly words: bigint[] = []
  private readonly members = new Set<bigint>()
  private readonly capacity: number
  private added = 0

  constructor(capacity: number) {
    this.capacity = capacity
  }

  add(word: bigint): void {
    if (this.capacity === 0 || this.members.has(word)) return
    const place = this.added++ % this.capacity
    this.members.delete(this.words[place] as bigint)
    this.members.add(word)
    this.words[place] = word
  }

  has(word: bigint): boolean {
    return this.members.has(word)
  }
}

function looksLikeAddress(word: bigint): boolean {
  return word >> 160n === 0n && word >> 140n !== 0n
}

export interface DictionaryLimits {
  maxFuzzDictionaryValues: number
  maxFuzzDictionaryAddresses: number
}

/** Words that the code under test holds or has produced, and which it is likely to care about. */
export class Dictionary {
  private readonly codes: Constants[] = []
  private readonly stored: Pool
  private readonly addresses: Pool
  private readonly hasRoom: boolean
  private readonly recent = new Array<bigint>(MAX_RECENT).fill(0n)
  private recentCount = 0

  constructor({ maxFuzzDictionaryValues, maxFuzzDictionaryAddresses }: DictionaryLimits) {
    this.stored = new Pool(Math.min(MAX_LASTING, maxFuzzDictionaryValues))
    this.addresses = new Pool(Math.min(MAX_LASTING, maxFuzzDictionaryAddresses))
    this.hasRoom = maxFuzzDictionaryValues > 0
  }

  addCode(code: Uint8Array): void {
    if (code.length === 0 || this.codes.length === MAX_CODES || !this.hasRoom) return
    const constants = constantsByCode.get(code) ?? scanConstants(code)
    constantsByCode.set(code, constants)
    if (!this.codes.includes(constants)) this.codes.push(constants)
  }

  /** A word that was there before any input. */
  addStored(word: bigint): void {
    this.stored.add(word)
    if (looksLikeAddress(word)) this.addresses.add(word)
  }

  /** A word that an input has brought about. Only the last few are kept. */
  addRecent(word: bigint): void {
    if (word !== 0n && this.hasRoom) this.recent[this.recentCount++ % MAX_RECENT] = word
  }

  forgetRecent(): void {
    this.recentCount = 0
  }

  /** Whether the code or the state after `setUp` spells the word out. */
  isConstant(word: bigint): boolean {
    const size = word >> BigInt(8 * MAX_NARROW_SIZE) === 0n ? 'narrow' : 'wide'
    return this.stored.has(word) || this.codes.some((code) => code[size].includes(word))
  }

  pick(random: Random): bigint | undefined {
    const source = random.below(10)
    if (source < 4 && this.recentCount > 0)
      return this.recent[random.below(Math.min(this.recentCount, MAX_RECENT))]
    if (source < 6 && this.stored.words.length > 0) return random.pick(this.stored.words)
    if (this.codes.length === 0) return undefined
    const { narrow, wide } = random.pick(this.codes)
    return random.pick(random.chance(50) ? wide : narrow)
  }

  pickAddress(random: Random): bigint | undefined {
    const { words } = this.addresses
    return words.length > 0 && random.chance(50) ? random.pick(words) : this.pick(random)
  }
}
