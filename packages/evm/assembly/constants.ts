// The constants that blocks use. They fill the blocks' area from its end.

import { CODE_START } from '../src/engine/wasm/protocol'
import { WORD_SIZE } from './layout'
import { Word } from './word'

export let constantsStart: usize = CODE_START

/** A word that lasts until constants are dropped. */
export function keepConstant(): Word {
  constantsStart -= WORD_SIZE
  return Word.at(constantsStart)
}

/** Drops those that were kept since `constantsStart` was `start`. */
export function dropConstants(start: usize): void {
  constantsStart = start
}
