import nodePath, { type PlatformPath, posix } from 'node:path'
import { ProjectError } from './errors.ts'

/** An escape, a class, stars with the slash after them, or one character. */
const TOKEN = /\\.|\[(?:[!^]|(?![!^])).[^\]]*\]|\*+\/?|./gs

/** Rust's globset matches the bytes of UTF-8, so that `?` is one byte. */
function bytesOf(text: string): string {
  return Buffer.from(text).toString('latin1')
}

function literal(byte: string): string {
  return `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`
}

/** The regular expression for a glob, by the rules of globset. Throws an Error with the fault. */
function translate(glob: string): string {
  // For the glob and for each open brace, the alternatives so far.
  const levels = [['']]
  for (const { 0: token, index } of glob.matchAll(TOKEN)) {
    const isInBraces = levels.length > 1
    let source = literal(token.at(-1) as string)
    if (token === '[' || token === '\\') throw new Error(`its last "${token}" is not complete`)
    if (token === '{' || (token === ',' && isInBraces)) {
      if (token === '{') levels.push([])
      levels.at(-1)?.push('')
      continue
    }
    if (token === '}') {
      if (!isInBraces) throw new Error('its "}" has no "{"')
      source = `(?:${levels.pop()?.filter(Boolean).join('|')})`
    } else if (token === '?') {
      source = '.'
    } else if (token[0] === '*') {
      const before = glob[index - 1] ?? '/'
      const isAnyFolders = token === '**/' && (isInBraces ? '/{,' : '/').includes(before)
      source = isAnyFolders ? '(?:.*/)?' : token.replace(/\*+/, '.*')
    } else if (token[0] === '[') {
      const isNegated = '!^'.includes(token[1] as string)
      const ranges = token
        .slice(isNegated ? 2 : 1, -1)
        .replace(/(.)(?:-(.))*/gs, (_, low, high = low) => {
          if (high < low) throw new Error(`its range ${low}-${high} is empty`)
          return `${literal(low)}-${literal(high)}`
        })
      source = `[${isNegated ? '^' : ''}${ranges}]`
    }
    const alternatives = levels.at(-1) as string[]
    alternatives.push(alternatives.pop() + source)
  }
  if (levels.length > 1) throw new Error('its "{" has no "}"')
  return `^${levels[0]}$`
}

/**
 * Tests paths relative to `root` against one of forge's globs. `*` also matches slashes, and a
 * plain piece of a file's name matches that file. On Windows a backslash is a slash.
 */
export function globMatcher(
  written: string,
  root = '.',
  { sep, isAbsolute, resolve }: PlatformPath = nodePath,
): (path: string) => boolean {
  const glob = written.replaceAll(sep, '/')
  let expression: RegExp
  try {
    expression = new RegExp(translate(bytesOf(glob)), 's')
  } catch (cause) {
    throw new ProjectError(`"${written}" is not a glob: ${(cause as Error).message}`, { cause })
  }
  return (given) => {
    const path = (isAbsolute(glob) ? resolve(root, given) : given).replaceAll(sep, '/')
    const forms = glob.startsWith('./') ? [path, `./${path}`] : [path]
    return (
      forms.some((form) => expression.test(bytesOf(form))) || posix.basename(path).includes(glob)
    )
  }
}
