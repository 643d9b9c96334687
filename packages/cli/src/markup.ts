import { printableLines } from '#project'

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&apos;',
}

/** For XML and HTML. XML has no way to write control characters, U+FFFE, U+FFFF or half a surrogate pair. */
export function escapeMarkup(text: string): string {
  return printableLines(text).replace(
    /[&<>"'\ufffe\uffff\p{Cs}]/gu,
    (character) => ENTITIES[character] ?? '\ufffd',
  )
}
