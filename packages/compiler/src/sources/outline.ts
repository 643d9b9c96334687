import type { InlineComment, InlineConfig } from '../config/inline.ts'
import { COMMENT, CONTRACT_KINDS, LANDMARK } from './tokens.ts'

/** What has to be known about a Solidity file before it is compiled. */
export interface Outline {
  imports: { path: string; line: number }[]
  /** The range of each `pragma solidity`. */
  pragmas: string[]
  contracts: { name: string; inlineConfig: InlineConfig }[]
  /** The names in its contracts that could be those of tests. */
  testNames: string[]
  /** The names that follow `new` or `type`, which may be those of contracts that it embeds. */
  embedded: string[]
  /** The names that its imports give with `as`. */
  aliases: string[]
  hasTryNew: boolean
}

const TEST_NAME = /^(test|invariant|statefulFuzz|table)/
const MARKER = 'forge-config:'

function settingsIn(comment: string, firstLine: number): InlineComment['settings'] {
  if (!/^(\/\/\/(?!\/)|\/\*\*(?!\*))/.test(comment)) return []
  const lines = (comment.startsWith('/*') ? comment.slice(0, -2) : comment).split('\n')
  return lines.flatMap((text, offset) => {
    const start = text.indexOf(MARKER)
    if (start < 0) return []
    return { line: firstLine + offset, text: text.slice(start + MARKER.length).trim() }
  })
}

function unquote(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/(?:\\x[\da-f]{2})+/gi, (run) =>
      Buffer.from(run.replaceAll('\\x', ''), 'hex').toString(),
    )
    .replace(
      /\\u([\da-f]{4})|\\(.)/gi,
      (_, code, plain) => plain ?? String.fromCharCode(Number(`0x${code}`)),
    )
}

/** Finds imports, pragmas, contracts and their inline config. Faulty source is left for solc. */
export function outline(text: string): Outline {
  const result: Outline = {
    imports: [],
    pragmas: [],
    contracts: [],
    testNames: [],
    embedded: [],
    aliases: [],
    hasTryNew: false,
  }
  let line = 1
  let counted = 0
  const lineAt = (offset: number): number => {
    for (; counted < offset; counted++) if (text[counted] === '\n') line++
    return line
  }
  let depth = 0
  let previous = ''
  let isInImport = false
  let rangeStart: number | undefined
  let settings: InlineComment['settings'] = []

  for (const { 0: token, index } of text.matchAll(LANDMARK)) {
    if (token.startsWith('/')) {
      if (token.includes(MARKER)) settings.push(...settingsIn(token, lineAt(index)))
      continue
    }
    if (token === '{') depth++
    else if (token === '}') depth--
    else if (depth === 0 && token === 'import') isInImport = true
    else if (isInImport && /^["']/.test(token)) {
      result.imports.push({ path: unquote(token), line: lineAt(index) })
      isInImport = false
    } else if (depth === 0 && previous === 'pragma' && token === 'solidity') {
      rangeStart = index + token.length
    } else if (rangeStart !== undefined && token === ';') {
      result.pragmas.push(text.slice(rangeStart, index).replace(COMMENT, ' ').trim())
      rangeStart = undefined
    } else if (depth === 0 && CONTRACT_KINDS.has(previous)) {
      result.contracts.push({
        name: token,
        inlineConfig: settings.length > 0 ? [{ settings }] : [],
      })
    } else if (depth === 1 && previous === 'function' && settings.length > 0) {
      result.contracts.at(-1)?.inlineConfig.push({ functionName: token, settings })
    }
    if (depth === 1 && TEST_NAME.test(token)) result.testNames.push(token)
    const isEmbedded = previous === 'new' || previous === 'type'
    if (isEmbedded && !result.embedded.includes(token)) result.embedded.push(token)
    if (previous === 'as') result.aliases.push(token)
    if (previous === 'try' && token === 'new') result.hasTryNew = true
    const leadsToName = token === 'abstract' || token === 'function' || CONTRACT_KINDS.has(token)
    if (!leadsToName && settings.length > 0) settings = []
    previous = token
  }
  return result
}
