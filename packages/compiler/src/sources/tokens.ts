export interface Token {
  readonly text: string
  readonly start: number
  readonly end: number
  /** For an opening bracket, the index of the token that closes it. For any other, its own. */
  closer: number
}

// A parser would take longer than a warm run, and fail on syntax newer than itself.
export const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g
const STRING = /"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'/

/** Comments, strings, words, braces and semicolons. Skipping the rest keeps a scan for imports quick. */
export const LANDMARK = new RegExp(`${COMMENT.source}|${STRING.source}|[\\w$]+|[{};]`, 'g')
/** With the comments, in which neither counts. */
export const IMPORTS_AND_STRINGS = new RegExp(
  `${COMMENT.source}|${STRING.source}|\\bimport\\b`,
  'g',
)
/** A dot counts as a letter, so that neither `x.slot` nor `token.require` is taken apart. */
const TOKEN = new RegExp(
  `${COMMENT.source}|(?:hex|unicode)?(?:${STRING.source})|[\\w$.]+|:=|\\S`,
  'g',
)

export const CONTRACT_KINDS: ReadonlySet<string> = new Set(['contract', 'library', 'interface'])

/** Splits Solidity that is known to compile. Comments are left out. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = []
  const open: Token[] = []
  for (const { 0: match, index: start } of text.matchAll(TOKEN)) {
    if (match.startsWith('//') || match.startsWith('/*')) continue
    const token = { text: match, start, end: start + match.length, closer: tokens.length }
    if (match === '{' || match === '(' || match === '[') open.push(token)
    if (match === '}' || match === ')' || match === ']') {
      const opener = open.pop()
      if (opener) opener.closer = tokens.length
    }
    tokens.push(token)
  }
  return tokens
}

/** The index of the next such token that no bracket encloses, or the number of tokens. */
export function seek(tokens: readonly Token[], from: number, ...texts: string[]): number {
  let index = from
  for (let token = tokens[index]; token && !texts.includes(token.text); token = tokens[index]) {
    index = token.closer + 1
  }
  return index
}

/** Makes a function that gives the line of an offset, counting from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)]
  return (offset) => {
    let [low, high] = [0, starts.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if ((starts[middle] as number) <= offset) low = middle
      else high = middle
    }
    return low + 1
  }
}

/** The names that hold a text, and the pieces of strings between escapes and `%` specifiers that do. */
export function findPhrases(source: string, text: string): string[] {
  if (!source.includes(text)) return []
  return (source.match(LANDMARK) ?? [])
    .filter((token) => token.includes(text) && token[0] !== '/')
    .flatMap((token) => token.replace(/^["']|["']$/g, '').split(/\\.|%\w/s))
    .filter((phrase) => phrase.includes(text))
}
