// A short secret, or a plain word, also occurs in ordinary text. So it is masked only where it is a
// whole value: an argument, an operand, a reason or a label, and the word that holds it in bytes.

import { Buffer } from 'node:buffer'
import type { Spelling } from './spellings.ts'

const BEFORE = /(?<=^|[[(]|[:,=] |[<>] )/.source
const AFTER = /(?: \[[\d.]+e\d+\])?(?=$|[\]),\n]| \}| [!=<>]=? |: \[0x)/.source
const NUMBER = /^(\d+|0x[\da-f]+)$/i
/** Calls within calls shift their words by a selector. */
const ALIGNMENT = 8

function escaped(text: string): string {
  return text.replace(/[^\w]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export class ShortSecret {
  readonly label: string
  private readonly text: string
  private readonly number: bigint | undefined
  /** Only a report needs it compiled. */
  private readonly pattern: string
  /** As a string, which storage follows by its length, and as a number. */
  private readonly words: string[]

  constructor([text, label]: Spelling) {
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
    const quoted = escaped(JSON.stringify(text).slice(1, -1))
    this.pattern = `(?<=")${quoted}(?=")|${BEFORE}(?:${values.join('|')})${AFTER}`
  }

  is(value: unknown): boolean {
    return value === this.text || (this.number !== undefined && value === this.number)
  }

  hideInText(text: string): string {
    return text
      .replace(new RegExp(this.pattern, 'g'), () => this.label)
      .replace(/0x[\da-f]{64,}/g, (hex) => this.hideInBytes(hex))
  }

  hideInBytes(hex: string): string {
    const zero = (found: string, at: number): string =>
      (at - '0x'.length) % ALIGNMENT === 0 ? '0'.repeat(found.length) : found
    return this.words.reduce((rest, word) => rest.replaceAll(word, zero), hex)
  }
}
