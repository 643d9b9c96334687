// EIP-2537, and the point evaluation of EIP-4844.

import type { ExecResult } from '@ethereumjs/evm'
import { equalBytes, toBigInt } from '../bytes.ts'
import { type Group, onCurve } from '../crypto/curve.ts'
import { BLS_ORDER, isKzgProof } from '../crypto/kzg.ts'
import { toSizedBytes } from '../crypto/modular.ts'
import { halt } from '../engine/results.ts'
import { digestOf } from './hashes.ts'
import { priced, truthWord } from './priced.ts'

const PRICES = {
  1: { add: 375, multiply: 12_000, map: 5500 },
  2: { add: 600, multiply: 22_500, map: 23_800 },
}

/** The thousandths of its price that a multiplication costs, by how many there are. */
const DISCOUNTS = {
  1: [
    1000, 949, 848, 797, 764, 750, 738, 728, 719, 712, 705, 698, 692, 687, 682, 677, 673, 669, 665,
    661, 658, 654, 651, 648, 645, 642, 640, 637, 635, 632, 630, 627, 625, 623, 621, 619, 617, 615,
    613, 611, 609, 608, 606, 604, 603, 601, 599, 598, 596, 595, 593, 592, 591, 589, 588, 586, 585,
    584, 582, 581, 580, 579, 577, 576, 575, 574, 573, 572, 570, 569, 568, 567, 566, 565, 564, 563,
    562, 561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 551, 550, 549, 548, 547, 547, 546, 545,
    544, 543, 542, 541, 540, 540, 539, 538, 537, 536, 536, 535, 534, 533, 532, 532, 531, 530, 529,
    528, 528, 527, 526, 525, 525, 524, 523, 522, 522, 521, 520, 520, 519,
  ],
  2: [
    1000, 1000, 923, 884, 855, 832, 812, 796, 782, 770, 759, 749, 740, 732, 724, 717, 711, 704, 699,
    693, 688, 683, 679, 674, 670, 666, 663, 659, 655, 652, 649, 646, 643, 640, 637, 634, 632, 629,
    627, 624, 622, 620, 618, 615, 613, 611, 609, 607, 606, 604, 602, 600, 598, 597, 595, 593, 592,
    590, 589, 587, 586, 584, 583, 582, 580, 579, 578, 576, 575, 574, 573, 571, 570, 569, 568, 567,
    566, 565, 563, 562, 561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 552, 551, 550, 549, 548,
    547, 546, 545, 545, 544, 543, 542, 541, 541, 540, 539, 538, 537, 537, 536, 535, 535, 534, 533,
    532, 532, 531, 530, 530, 529, 528, 528, 527, 526, 526, 525, 524, 524,
  ],
}

const BLOB_ELEMENTS = 4096n
const KZG_HASH_VERSION = 1

export function blsAdd(group: Group, data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(PRICES[group].add, gasLimit, () =>
    data.length === 256 * group ? onCurve('bls12381', (bls) => bls.add(group, data)) : undefined,
  )
}

export function blsMultiply(group: Group, data: Uint8Array, gasLimit: bigint): ExecResult {
  const count = data.length / (128 * group + 32)
  if (count === 0 || !Number.isInteger(count)) return halt('PrecompileError', gasLimit)
  const discount = DISCOUNTS[group][count - 1] ?? DISCOUNTS[group].at(-1)!
  return priced(Math.floor((count * PRICES[group].multiply * discount) / 1000), gasLimit, () =>
    onCurve('bls12381', (bls) => bls.sumOfMultiples(group, data)),
  )
}

export function blsPairing(data: Uint8Array, gasLimit: bigint): ExecResult {
  const count = data.length / 384
  if (count === 0 || !Number.isInteger(count)) return halt('PrecompileError', gasLimit)
  return priced(37_700 + 32_600 * count, gasLimit, () =>
    truthWord(onCurve('bls12381', (bls) => bls.checkPairing(data))),
  )
}

export function blsMap(group: Group, data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(PRICES[group].map, gasLimit, () =>
    data.length === 64 * group ? onCurve('bls12381', (bls) => bls.map(group, data)) : undefined,
  )
}

export function evaluatePoint(data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(50_000, gasLimit, () => {
    const commitment = data.subarray(96, 144)
    const versionedHash = digestOf('sha256', commitment).fill(KZG_HASH_VERSION, 0, 1)
    if (data.length !== 192 || !equalBytes(versionedHash, data.subarray(0, 32))) return undefined
    const [z, y] = [toBigInt(data.subarray(32, 64)), toBigInt(data.subarray(64, 96))]
    if (!isKzgProof(commitment, z, y, data.subarray(144))) return undefined
    return toSizedBytes((BLOB_ELEMENTS << 256n) | BLS_ORDER, 64)
  })
}
