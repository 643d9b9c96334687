/** Control characters but for the tab, and the marks that reorder text on screen. */
const UNPRINTABLE = /(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu

/** Users' text as one line that a terminal shows and does not obey. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === '\n' ? '\\n' : `\\u{${character.charCodeAt(0).toString(16)}}`,
  )
}

/** The same for text of several lines. Those after the first get the indent. */
export function printableLines(text: string, indent = ''): string {
  return text.split(/\r?\n/).map(printable).join(`\n${indent}`)
}
