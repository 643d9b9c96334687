import { allocateBytes, toHex } from '../bytes.ts'
import { remember } from '../remember.ts'
import { type CURVE_IDS, ELEMENT_SIZE, instantiateMcl, type Mcl } from './mcl.ts'

export type CurveName = keyof typeof CURVE_IDS
/** G1 or G2, which is also the number of field elements in a coordinate. */
export type Group = 1 | 2

/** An element's bytes, and those with its padding. EIP-197 puts the imaginary part first. */
const ENCODINGS = {
  bn254: { size: 32, width: 32, isImaginaryFirst: true },
  bls12381: { size: 48, width: 64, isImaginaryFirst: false },
}

const SCALAR_SIZE = 32
const POINT_SIZE = 3 * ELEMENT_SIZE
/** Pairs that go through the Miller loop together share its squarings. */
const BATCH = 16

const isZero = (bytes: Uint8Array): boolean => bytes.every((byte) => byte === 0)

/** Arithmetic on points as the precompiles encode them. Invalid input gives undefined. */
export class Curve {
  private readonly name: CurveName
  private readonly encoding: (typeof ENCODINGS)[CurveName]
  private readonly mcl: Mcl
  private readonly heap: Uint8Array
  private readonly at: Record<'bytes' | 'scalar' | 'term' | 'total' | 'g1s' | 'g2s', number>
  /** The check is a third of a BN254 pairing's time, and a verifying key's points come every time. */
  private readonly isInG2 = new Map<string, boolean>()

  constructor(name: CurveName) {
    this.name = name
    this.encoding = ENCODINGS[name]
    this.mcl = instantiateMcl(name)
    const { malloc } = this.mcl.exports
    this.at = {
      bytes: malloc(ELEMENT_SIZE),
      scalar: malloc(SCALAR_SIZE),
      term: malloc(12 * ELEMENT_SIZE),
      total: malloc(12 * ELEMENT_SIZE),
      g1s: malloc(BATCH * POINT_SIZE),
      g2s: malloc(BATCH * POINT_SIZE * 2),
    }
    this.heap = new Uint8Array(this.mcl.memory.buffer)
  }

  /** Of two points, which need not be in the subgroup. */
  add(group: Group, input: Uint8Array): Uint8Array | undefined {
    const { term, total } = this.at
    const isValid =
      this.readPoint(group, total, input) &&
      this.readPoint(group, term, input.subarray(this.sizeOf(group)))
    if (!isValid) return undefined
    this.mcl.groups[group].add(total, total, term)
    return this.encode(group, total)
  }

  /** Of points that are each followed by a scalar. */
  sumOfMultiples(group: Group, input: Uint8Array): Uint8Array | undefined {
    const { bytes, scalar, term, total } = this.at
    const { clear, mul, add } = this.mcl.groups[group]
    const size = this.sizeOf(group)
    clear(total)
    for (let start = 0; start < input.length; start += size + SCALAR_SIZE) {
      if (!this.readMember(group, term, input.subarray(start, start + size))) return undefined
      this.heap.set(input.subarray(start + size, start + size + SCALAR_SIZE), bytes)
      this.mcl.exports.mclBnFr_setBigEndianMod(scalar, bytes, SCALAR_SIZE)
      mul(term, term, scalar)
      add(total, total, term)
    }
    return this.encode(group, total)
  }

  /** Whether the pairings multiply to 1. Each pair is a point of G1 and one of G2. */
  checkPairing(input: Uint8Array): boolean | undefined {
    const { term, total, g1s, g2s } = this.at
    const { exports, groups } = this.mcl
    const size = this.sizeOf(1)
    let count = 0
    exports.mclBnGT_setInt32(total, 1)
    for (let start = 0; start < input.length; start += 3 * size) {
      const [g1, g2] = [g1s + count * POINT_SIZE, g2s + count * POINT_SIZE * 2]
      const isValid =
        this.readMember(1, g1, input.subarray(start, start + size)) &&
        this.readMember(2, g2, input.subarray(start + size, start + 3 * size))
      if (!isValid) return undefined
      if (!groups[1].isZero(g1) && !groups[2].isZero(g2)) count++
      if (count === BATCH || (count > 0 && start + 3 * size === input.length)) {
        exports.mclBn_millerLoopVec(term, g1s, g2s, count)
        exports.mclBnGT_mul(total, total, term)
        count = 0
      }
    }
    exports.mclBn_finalExp(total, total)
    return exports.mclBnGT_isOne(total) === 1
  }

  /** The point of the subgroup that RFC 9380 gives for one coordinate's worth of elements. */
  map(group: Group, input: Uint8Array): Uint8Array | undefined {
    const { term, total } = this.at
    const { mclBnFp_mapToG1, mclBnFp2_mapToG2 } = this.mcl.exports
    if (!this.readElements(group, term, input, group)) return undefined
    const status = (group === 1 ? mclBnFp_mapToG1 : mclBnFp2_mapToG2)(total, term)
    if (status !== 0) throw new Error(`mcl cannot map ${toHex(input)} to G${group}`)
    return this.encode(group, total)
  }

  private sizeOf(group: Group): number {
    return 2 * group * this.encoding.width
  }

  /** Where mcl keeps the element that is encoded at an index. */
  private placeOf(group: Group, target: number, index: number): number {
    const swap = group === 2 && this.encoding.isImaginaryFirst ? 1 : 0
    return target + (index ^ swap) * ELEMENT_SIZE
  }

  private readElements(group: Group, target: number, input: Uint8Array, count: number): boolean {
    const { size, width } = this.encoding
    const { bytes } = this.at
    for (let index = 0; index < count; index++) {
      const end = (index + 1) * width
      if (!isZero(input.subarray(end - width, end - size))) return false
      for (let byte = 0; byte < size; byte++) this.heap[bytes + byte] = input[end - 1 - byte]!
      // It reads nothing from a number that is not below the modulus.
      const place = this.placeOf(group, target, index)
      if (this.mcl.exports.mclBnFp_deserialize(place, bytes, size) !== size) return false
    }
    return true
  }

  /** Zeros are the point at infinity, whose third coordinate is 0 in mcl. Any other's is 1. */
  private readPoint(group: Group, target: number, input: Uint8Array): boolean {
    const { clear, isValid } = this.mcl.groups[group]
    clear(target)
    if (isZero(input.subarray(0, this.sizeOf(group)))) return true
    this.mcl.exports.mclBnFp_setInt32(target + 2 * group * ELEMENT_SIZE, 1)
    return this.readElements(group, target, input, 2 * group) && isValid(target) === 1
  }

  /** Reads a point that has to be in the subgroup, as all of BN254's G1 is. */
  private readMember(group: Group, target: number, point: Uint8Array): boolean {
    if (!this.readPoint(group, target, point)) return false
    const { isValidOrder } = this.mcl.groups[group]
    if (group === 1) return this.name === 'bn254' || isValidOrder(target) === 1
    const key = toHex(point)
    return this.isInG2.get(key) ?? remember(this.isInG2, key, isValidOrder(target) === 1)
  }

  private encode(group: Group, point: number): Uint8Array {
    const { size, width } = this.encoding
    const { bytes } = this.at
    const output = allocateBytes(this.sizeOf(group))
    if (this.mcl.groups[group].isZero(point)) return output
    this.mcl.groups[group].normalize(point, point)
    for (let index = 0; index < 2 * group; index++) {
      this.mcl.exports.mclBnFp_serialize(bytes, size, this.placeOf(group, point, index))
      const end = (index + 1) * width
      for (let byte = 0; byte < size; byte++) output[end - 1 - byte] = this.heap[bytes + byte]!
    }
    return output
  }
}

const idle: Partial<Record<CurveName, Curve>> = {}

/** Loads a curve on first use. One whose work a timeout has cut off is not used again. */
export function onCurve<Result>(name: CurveName, work: (curve: Curve) => Result): Result {
  const curve = idle[name] ?? new Curve(name)
  idle[name] = undefined
  const result = work(curve)
  idle[name] = curve
  return result
}
