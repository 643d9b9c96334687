import type { Store } from '../../state/store.ts'
import { ORIGINAL, VALUE } from '../../state/tables.ts'
import { equalWords, isZeroWord } from '../../state/words.ts'

export const WARM_ACCESS_GAS = 100
export const COLD_SLOT_GAS = 2100

const SET_GAS = 20_000
const RESET_GAS = 2900
const CLEAR_REFUND = 4800

/**
 * Prices the writing of a word to a warm slot, and adds what that earns or takes back to the
 * frame's refund (EIP-2200, with the figures of EIP-2929 and EIP-3529).
 */
export function priceWrite(
  { slots: { cells } }: Store,
  row: number,
  words: Int32Array,
  valueAt: number,
  frame: { refund: number },
): number {
  if (equalWords(cells, row + VALUE, words, valueAt)) return WARM_ACCESS_GAS
  const wasZero = isZeroWord(cells, row + ORIGINAL)
  const firstWriteGas = wasZero ? SET_GAS : RESET_GAS
  if (!wasZero && isZeroWord(words, valueAt)) frame.refund += CLEAR_REFUND
  if (equalWords(cells, row + ORIGINAL, cells, row + VALUE)) return firstWriteGas

  if (!wasZero && isZeroWord(cells, row + VALUE)) frame.refund -= CLEAR_REFUND
  if (equalWords(cells, row + ORIGINAL, words, valueAt)) {
    frame.refund += firstWriteGas - WARM_ACCESS_GAS
  }
  return WARM_ACCESS_GAS
}
