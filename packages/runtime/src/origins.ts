// Nothing in a 32-byte word tells a transaction's hash from a call's result, but its node can.

import type { Provider } from './types.ts'

type Node = Pick<Provider, 'request'>

const WORD_LENGTH = 66
const MOST_WORDS = 1000

const origins = new Map<string, Node>()

export function noteOrigin(answer: unknown, node: Node): void {
  if (typeof answer !== 'string' || answer.length !== WORD_LENGTH) return
  origins.delete(answer)
  origins.set(answer, node)
  if (origins.size > MOST_WORDS) origins.delete(origins.keys().next().value as string)
}

/** The provider of the runtime that has last answered a request with this word. */
export function originOf(word: string): Node | undefined {
  return origins.get(word.toLowerCase())
}
