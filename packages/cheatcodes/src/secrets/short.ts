// A short secret, or a plain word, also occurs by chance. So it stays where it is a part of another
// number, or of a name or a string that the sources spell out, and is masked everywhere else.

import { Buffer } from 'node:buffer'
import { KEY, RPC_URL, SECRET, type Spelling, VARIABLE } from './spellings.ts'

const BEFORE = /(?<=^|[[(]|[:,=] |[<>] )/.source
const AFTER = /(?: \[[\d.]+e\d+\])?(?=$|[\]),\n]| \}| [!=<>]=? |: \[0x)/.source
const NUMBER = /^(\d+|0x[\da-f]+)$/i
/** Calls within calls shift their words by a selector. */
const ALIGNMENT = 8
const LABEL_OR_NUMBER = new RegExp(
  [KEY, RPC_URL, SECRET, VARIABLE, /0x[\da-f]+|\b\d+(\.\d+)?(e\d+)?\b/.source].join('|'),
  'gi',
)
/** Printable UTF-8, in bytes that are read as Latin-1. */
const TEXT_IN_BYTES = /(?:[\t\n\r -~]|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2,3})+/g
/** Fewer bytes than this turn up in hashes and numbers, and so does a shorter run of printable ones. */
const LEAST_TELLING = 4
const LEAST_TELLING_TEXT = 12
const WORD_SIZE = 32

/** The names and the pieces of string literals in the sources that hold a text. */
export type PhraseFinder = (text: string) => readonly string[]

function placesOf(part: string, text: string): number[] {
  const places: number[] = []
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) places.push(at)
  return places
}

/** Replaces a secret wherever no longer phrase, number or label has it as a part. */
function replaceBuiltIn(
  text: string,
  secret: string,
  phrases: () => readonly string[],
  replacement: string,
): string {
  if (!text.includes(secret)) return text
  const isCoincidence = new Uint8Array(text.length)
  const spare = (at: number, { length }: string): void => {
    if (length > secret.length) isCoincidence.fill(1, at, at + length - secret.length + 1)
  }
  for (const found of text.matchAll(LABEL_OR_NUMBER)) spare(found.index, found[0])
  for (const phrase of phrases()) for (const at of placesOf(phrase, text)) spare(at, phrase)
  return text.replaceAll(secret, (_, at: number) => (isCoincidence[at] ? secret : replacement))
}

/** Whether a run of printable bytes is a string, rather than a number or a piece of a hash. */
function isString(bytes: string, start: number, end: number): boolean {
  if (end - start >= LEAST_TELLING_TEXT) return true
  if (bytes[start - 1] === '\0' && (bytes.length - end) % WORD_SIZE === 0) return false
  return start === 0 || end === bytes.length || bytes[end] === '\0'
}

function asLatin1(text: string): string {
  return Buffer.from(text).toString('latin1')
}

function escaped(text: string): string {
  return text.replace(/[^\w]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export class ShortSecret {
  readonly label: string
  readonly text: string
  private readonly number: bigint | undefined
  /** Only a report needs it compiled. */
  private readonly pattern: string
  /** As a string, which storage follows by its length, and as a number. */
  private readonly words: string[]
  private readonly quoted: string
  private readonly phrases: () => readonly string[]

  constructor([text, label]: Spelling, findPhrases: PhraseFinder) {
    let phrases: readonly string[] | undefined
    // Punctuation alone, as in "admin: ", also comes to stand beside the real secret.
    const saysMore = (phrase: string): boolean => /[\p{L}\d]/u.test(phrase.replace(text, ''))
    this.phrases = () => (phrases ??= findPhrases(text).filter(saysMore))
    this.label = label
    this.text = text
    this.number = NUMBER.test(text) ? BigInt(text) : undefined
    const hex = Buffer.from(text).toString('hex')
    const values = [escaped(text), `0x${hex}(?:00)*`]
    this.words = [hex.padEnd(62, '0')]
    if (this.number !== undefined) {
      values.push(String(this.number), `0x0*${this.number.toString(16)}`)
      this.words.push(this.number.toString(16).padStart(64, '0'))
    }
    this.quoted = JSON.stringify(text).slice(1, -1)
    this.pattern = `(?<=")${escaped(this.quoted)}(?=")|${BEFORE}(?:${values.join('|')})${AFTER}`
  }

  is(value: unknown): boolean {
    return value === this.text || (this.number !== undefined && value === this.number)
  }

  hideInText(text: string): string {
    const rest = text
      .replace(new RegExp(this.pattern, 'g'), () => this.label)
      .replace(/0x([\da-f]{2})+/g, (hex) =>
        hex.length > 2 * WORD_SIZE ? this.hideInBytes(hex) : this.hideInTextOfBytes(hex),
      )
    return [this.text, this.quoted].reduce(
      (shown, form) => replaceBuiltIn(shown, form, this.phrases, this.label),
      rest,
    )
  }

  hideInBytes(hex: string): string {
    const zero = (found: string, at: number): string =>
      (at - '0x'.length) % ALIGNMENT === 0 ? '0'.repeat(found.length) : found
    return this.hideInTextOfBytes(this.words.reduce((rest, it) => rest.replaceAll(it, zero), hex))
  }

  private hideInTextOfBytes(hex: string): string {
    const secret = asLatin1(this.text)
    const bytes = Buffer.from(hex.slice('0x'.length), 'hex').toString('latin1')
    if (!bytes.includes(secret)) return hex
    const phrases = (): string[] => this.phrases().map(asLatin1)
    const hide = (text: string): string =>
      replaceBuiltIn(text, secret, phrases, '\0'.repeat(secret.length))
    const leastLength = secret.length > 1 ? secret.length : LEAST_TELLING
    const hideInString = (run: string, at: number): string =>
      run.length >= leastLength && isString(bytes, at, at + run.length) ? hide(run) : run
    const shown =
      secret.length >= LEAST_TELLING ? hide(bytes) : bytes.replace(TEXT_IN_BYTES, hideInString)
    return `0x${Buffer.from(shown, 'latin1').toString('hex')}`
  }
}
