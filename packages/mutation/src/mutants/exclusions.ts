import { COMMENT, lineFinder, ProjectError, tokenize } from '#compiler'

const DIRECTIVE = /^\/[/*]+\s*mutation:\s*(disable[\w-]*)/

/** The lines that comments such as `// mutation: disable-line` exclude. */
export function excludedLines(source: string, text: string): Set<number> {
  const lineAt = lineFinder(text)
  // With the strings blanked, nothing else looks like a comment.
  const characters = text.split('')
  for (const { start, end } of tokenize(text)) characters.fill(' ', start, end)
  const lines = new Set<number>()
  let first: number | undefined
  const closeAt = (last: number): void => {
    for (let line = first ?? Infinity; line <= last; line++) lines.add(line)
    first = undefined
  }
  for (const { 0: comment, index } of characters.join('').matchAll(COMMENT)) {
    const [line, directive] = [lineAt(index), DIRECTIVE.exec(comment)?.[1]]
    if (directive === 'disable-line') lines.add(line)
    else if (directive === 'disable-next-line') lines.add(lineAt(index + comment.length - 1) + 1)
    else if (directive === 'disable-start') first ??= line
    else if (directive === 'disable-end') closeAt(line)
    else if (directive) {
      throw new ProjectError(
        `${source}:${line}: "mutation: ${directive}" is unknown. Write disable-line, ` +
          'disable-next-line, disable-start or disable-end.',
      )
    }
  }
  if (first !== undefined) {
    throw new ProjectError(
      `${source}:${first}: add a "mutation: disable-end" for this disable-start.`,
    )
  }
  return lines
}
