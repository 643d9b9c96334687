import type { Store } from '../../state/store.ts'
import { ORIGINAL, VALUE } from '../../state/tables.ts'
import { equalWords, isZeroWord } from '../../state/words.ts'
import type { Prices } from './prices.ts'

const SET_GAS = 20_000

/**
 * Prices the writing of a word to a warm slot, and adds what that earns or takes back to the
 * frame's refund (EIP-2200).
 */
export function priceWrite(
  { slots: { cells } }: Store,
  row: number,
  words: Int32Array,
  valueAt: number,
  frame: { refund: number },
  prices: Prices,
): number {
  if (equalWords(cells, row + VALUE, words, valueAt)) return prices.warmSlot
  const wasZero = isZeroWord(cells, row + ORIGINAL)
  const firstWriteGas = wasZero ? SET_GAS : prices.reset
  if (!wasZero && isZeroWord(words, valueAt)) frame.refund += prices.clearRefund
  if (equalWords(cells, row + ORIGINAL, cells, row + VALUE)) return firstWriteGas

  if (!wasZero && isZeroWord(cells, row + VALUE)) frame.refund -= prices.clearRefund
  if (equalWords(cells, row + ORIGINAL, words, valueAt)) {
    frame.refund += firstWriteGas - prices.warmSlot
  }
  return prices.warmSlot
}
