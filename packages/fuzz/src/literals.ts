import { posix } from 'node:path'
import { type Build, IMPORTS_AND_STRINGS } from '#compiler'
import { isPlainText } from './knobs.ts'

const MAX_LENGTH = 100

interface Scan {
  strings: string[]
  imports: string[]
}

const scansByBuild = new WeakMap<Build, Map<string, Scan>>()

function scan(build: Build, source: string): Scan {
  const found: Scan = { strings: [], imports: [] }
  let isInImport = false
  for (const token of build.sourceText(source).match(IMPORTS_AND_STRINGS) ?? []) {
    isInImport ||= token === 'import'
    if (token[0] !== '"' && token[0] !== "'") continue
    const text = token.slice(1, -1)
    if (isInImport) {
      isInImport = false
      found.imports.push(text.startsWith('.') ? posix.join(posix.dirname(source), text) : text)
    } else if (text.length <= MAX_LENGTH && !text.includes('\\')) {
      found.strings.push(text)
    }
  }
  return found
}

/**
 * The string literals of a source and of what it imports without a remapping, which leaves out
 * dependencies. The optimizer splits, shifts and hashes strings, so bytecode is no place to look.
 */
export function stringLiterals(build: Build, entry: string): Uint8Array[] {
  const scans = scansByBuild.get(build) ?? new Map<string, Scan>()
  scansByBuild.set(build, scans)
  const sources = new Set([entry])
  const strings = new Set<string>()
  for (const source of sources) {
    const found = scans.get(source) ?? scan(build, source)
    scans.set(source, found)
    for (const text of found.strings) strings.add(text)
    for (const path of found.imports) if (build.sources.includes(path)) sources.add(path)
  }
  return [...strings].map((text) => Buffer.from(text)).filter(isPlainText)
}
