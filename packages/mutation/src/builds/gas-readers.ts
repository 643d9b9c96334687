// Switches cost gas, so a test that looks at gas may fail for their sake. A marker tells when one has.

import { findDeclarations, groupOf, Marking } from '#analysis'

export const GAS_READERS = groupOf('gas readers')

const GAS_CHEATCODE = /\.(last\w+Gas|measureGas|snapshotGas\w*|stopSnapshotGas)$/
const CALL = /^(call|callcode|delegatecall|staticcall)$/

function readsGas(source: Marking, index: number): boolean {
  const word = source.word(index) as string
  if (word === 'gasleft') return true
  // Neither handing on all gas, nor a cheatcode whose result is not used, can sway a verdict.
  if (word === 'gas')
    return source.word(index + 1) === '(' && !CALL.test(source.word(index - 2) ?? '')
  return GAS_CHEATCODE.test(word) && !/^[;{}]$/.test(source.word(index - 1) ?? '')
}

/** Puts a marker of that group at the start of each function that reads gas. */
export function markGasReaders(text: string): string {
  const source = new Marking(text, GAS_READERS)
  for (const { firstToken, bodyToken, isExpression } of findDeclarations(source.tokens)) {
    const own = source.tokens.slice(firstToken, source.closer(bodyToken))
    if (!isExpression && own.some((_, index) => readsGas(source, firstToken + index))) {
      source.after(bodyToken, source.solidity(1))
    }
  }
  return source.markedText()
}
