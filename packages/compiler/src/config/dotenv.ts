import { isFile, readText } from '../files.ts'

export type Environment = Record<string, string | undefined>

const BLANK = /(?:\s|#.*)*/y
const ASSIGNMENT =
  /(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*((?!#)(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])*|)[ \t]*(?:#[^\n]*)?(?=\n|$)/sy
const PIECE = /'([^']*)'|"((?:\\.|[^"\\])*)"|((?:\\.|[^'"\\])+)/gs
const ESCAPE_OR_VARIABLE = /\\(.)|\$\{([^}]*)\}|\$(\w+)/gs

/**
 * The variables that a `.env` file adds to `environment`. As in forge, the first value of a name
 * wins, and `$NAME` and `${NAME}` are expanded outside single quotes, which Node's parser cannot do.
 */
export function readDotenv(
  file: string,
  environment: Environment,
  warn: (message: string) => void,
): Record<string, string> {
  const added: Record<string, string> = {}
  if (!isFile(file)) return added
  const text = readText(file)
  const expand = (piece: string): string =>
    piece.replace(ESCAPE_OR_VARIABLE, (_, escaped, braced, bare) => {
      if (escaped !== undefined) return escaped === 'n' ? '\n' : escaped
      return environment[braced ?? bare] ?? added[braced ?? bare] ?? ''
    })

  for (let position = 0; ; position = ASSIGNMENT.lastIndex) {
    BLANK.lastIndex = position
    BLANK.test(text)
    if (BLANK.lastIndex === text.length) return added
    ASSIGNMENT.lastIndex = BLANK.lastIndex
    const [, name, value = ''] = ASSIGNMENT.exec(text) ?? []
    if (name === undefined) {
      const line = text.slice(0, BLANK.lastIndex).split('\n').length
      warn(
        `${file}:${line}: this line and those after it are ignored, as by forge. ` +
          'Write NAME=value, and quote a value that has spaces.',
      )
      return added
    }
    if (environment[name] !== undefined) continue
    added[name] ??= value.replace(
      PIECE,
      (_, literal, quoted, bare) => literal ?? expand(quoted ?? bare),
    )
  }
}
