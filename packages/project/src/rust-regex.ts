// forge's filters are expressions of Rust's regex crate. They are only ever tested on one line.

import { ProjectError } from '#compiler'

const NAMED_CLASSES: Record<string, string> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\0-\\x7f',
  blank: '\\t ',
  cntrl: '\\0-\\x1f\\x7f',
  digit: '0-9',
  graph: '\\x21-\\x7e',
  lower: 'a-z',
  print: '\\x20-\\x7e',
  punct: '\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e',
  space: '\\t-\\r ',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
}

const OPERATORS: Record<string, string> = {
  '\\A': '^',
  '\\z': '$',
  '\\<': '\\b(?=\\w)',
  '\\>': '\\b(?!\\w)',
  '\\b{start}': '\\b(?=\\w)',
  '\\b{end}': '\\b(?!\\w)',
}

const LETTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ']
const CHARACTER = String.raw`\\[pPxu]\{[^}]*\}|\\[pP].|\\x..|\\u....|\\.|.`
const OPERATOR = /^(?:\\[Az<>B]|\\b(?:\{[a-z-]+\})?|\{[^}]*\}?|[$^*+?|])/
const GROUP = /^\((?:\?(?:([a-zA-Z]*)(?:-([a-zA-Z]+))?([:)])|P?<\w+>|<?[=!]))?/
const MEMBER = new RegExp(`^(${CHARACTER})(?:-(?![-\\]])(${CHARACTER}))?`, 'su')
const ATOM = new RegExp(`^(?:${CHARACTER})`, 'su')

function character(token: string): string {
  if (/^\\[a-z\d]/i.test(token))
    return token.replace(/^\\x\{/, '\\u{').replace(/^(\\p)(\w)$/i, '$1{$2}')
  return `\\u{${[...token].at(-1)?.codePointAt(0)?.toString(16)}}`
}

/** Node 20 has no flags for a part of an expression, so the letters of both cases are listed. */
function inAnyCase(atom: string): string {
  // The flag does not fold the members of a negated class before it negates them, as Rust does.
  const expression = new RegExp(atom.replace(/^\[\^/, '['), 'iv')
  const letters = LETTERS.filter((letter) => expression.test(letter) !== atom.startsWith('[^'))
  return `(?:(?![a-zA-Z])${atom}|[${letters.join('')}])`
}

/** Throws an Error for what it cannot translate. */
export function rustRegex(pattern: string): RegExp {
  let rest = pattern
  const take = (expression: RegExp): RegExpExecArray | null => {
    const match = expression.exec(rest)
    rest = rest.slice(match?.[0].length)
    return match
  }

  const readClass = (): string => {
    let members = take(/^\^/)?.[0] ?? ''
    do {
      if (/^(&&|--|~~)/.test(rest)) throw new Error(`"${rest.slice(0, 2)}" is not supported`)
      const [, negation, name = ''] = take(/^\[:(\^?)([a-z]+):\]/) ?? []
      if (name) {
        if (!Object.hasOwn(NAMED_CLASSES, name)) throw new Error(`there is no class [:${name}:]`)
        members += `[${negation}${NAMED_CLASSES[name]}]`
      } else if (take(/^\[/)) {
        members += readClass()
      } else {
        const [, low, high] = take(MEMBER) ?? []
        if (!low) throw new Error('a "[" has no "]"')
        members += character(low) + (high ? `-${character(high)}` : '')
      }
    } while (!take(/^\]/))
    return `[${members}]`
  }

  let source = ''
  let ignoresCase = false
  const outside: boolean[] = []
  while (rest) {
    const group = take(GROUP)
    const operator = group ? undefined : take(OPERATOR)?.[0]
    if (group) {
      const [opening, on = '', off = '', end] = group
      const unknown = /[^imsuRU]/.exec(on + off)
      if (unknown) throw new Error(`the flag "${unknown}" is not supported`)
      if (end !== ')') {
        outside.push(ignoresCase)
        source += end ? '(?:' : opening.replace('?P', '?')
      }
      ignoresCase = on.includes('i') || (ignoresCase && !off.includes('i'))
    } else if (operator) {
      source += OPERATORS[operator] ?? operator
    } else if (take(/^\)/)) {
      ignoresCase = outside.pop() ?? false
      source += ')'
    } else if (rest === '\\') {
      throw new Error('it ends in a backslash')
    } else {
      const atom = take(/^\[/) ? readClass() : (take(/^\./)?.[0] ?? character(`${take(ATOM)}`))
      source += ignoresCase ? inAnyCase(atom) : atom
    }
  }
  return new RegExp(source, 'v')
}

export function patternMatcher(pattern: string): (text: string) => boolean {
  try {
    const expression = rustRegex(pattern)
    return (text) => expression.test(text)
  } catch (cause) {
    // V8's message quotes the translation, which the user has never seen.
    const fault = (cause as Error).message.replace(/^Invalid regular expression: .*: /s, '')
    throw new ProjectError(`cannot filter by "${pattern}": ${fault}`, { cause })
  }
}
