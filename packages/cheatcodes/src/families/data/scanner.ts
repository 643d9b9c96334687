/** A place in a text, and the steps that every parser here takes through it. */
export class Scanner {
  protected readonly text: string
  protected position = 0

  constructor(text: string) {
    this.text = text
  }

  /** Consumes what a sticky pattern matches, which may be nothing. */
  protected take(pattern: RegExp): string {
    const start = this.position
    pattern.lastIndex = start
    if (pattern.test(this.text)) this.position = pattern.lastIndex
    return this.text.slice(start, this.position)
  }

  protected skip(token: string): boolean {
    const isThere = this.text.startsWith(token, this.position)
    if (isThere) this.position += token.length
    return isThere
  }
}

/** A numbered line with carets under a part of it, as Rust's parsers show a fault. */
export function showPlace(text: string, start: number, end = start): string {
  // The end of the text counts as a place on the line of its last character.
  const before = text.slice(0, Math.min(start, text.length - 1)).split('\n')
  const line = before.length
  const lineStart = Math.min(start, text.length - 1) - (before.at(-1) ?? '').length
  const content = text.slice(lineStart).split('\n', 1)[0] ?? ''
  const width = (from: number, to: number): number =>
    text.slice(from, to).replace(/[\udc00-\udfff]/g, '').length
  const column = width(lineStart, start)
  const carets = Math.max(1, Math.min(end, lineStart + content.length) - start)
  const gutter = ' '.repeat(String(line).length)
  return [
    `parse error at line ${line}, column ${column + 1}`,
    `${gutter} |`,
    `${line} | ${content}`,
    `${gutter} | ${' '.repeat(column)}${'^'.repeat(carets)}`,
  ].join('\n')
}
