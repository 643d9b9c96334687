// EIP-196 and EIP-197.

import type { ExecResult } from '@ethereumjs/evm'
import { onCurve } from '../crypto/curve.ts'
import { type Hardfork, isAtLeast } from '../hardfork.ts'
import { padded, priced, truthWord } from './priced.ts'

const PAIR_SIZE = 192
const FIRST_PRICES = { add: 500, multiply: 40_000, pairing: 100_000, pair: 80_000 }
/** EIP-1108. */
const PRICES = { add: 150, multiply: 6000, pairing: 45_000, pair: 34_000 }

const pricesAt = (hardfork: Hardfork): typeof PRICES =>
  isAtLeast(hardfork, 'istanbul') ? PRICES : FIRST_PRICES

export function bnAdd(hardfork: Hardfork, data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(pricesAt(hardfork).add, gasLimit, () =>
    onCurve('bn254', (bn) => bn.add(1, padded(data, 128))),
  )
}

export function bnMultiply(hardfork: Hardfork, data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(pricesAt(hardfork).multiply, gasLimit, () =>
    onCurve('bn254', (bn) => bn.sumOfMultiples(1, padded(data, 96))),
  )
}

export function bnPairing(hardfork: Hardfork, data: Uint8Array, gasLimit: bigint): ExecResult {
  const { pairing, pair } = pricesAt(hardfork)
  return priced(pairing + pair * Math.floor(data.length / PAIR_SIZE), gasLimit, () =>
    data.length % PAIR_SIZE === 0
      ? truthWord(onCurve('bn254', (bn) => bn.checkPairing(data)))
      : undefined,
  )
}
