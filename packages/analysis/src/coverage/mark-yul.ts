import { seek } from '#compiler'
import type { Count, Marking } from './outline.ts'

// Each function takes the index of a construct's first token, and returns that of its last.

function expressionEnd(source: Marking, first: number): number {
  return source.word(first + 1) === '(' ? source.closer(first + 1) : first
}

function markEntry(source: Marking, brace: number): number {
  const marker = source.newMarker()
  source.after(brace, source.yul(marker))
  return marker
}

function markSwitch(source: Marking, first: number): number {
  const ways: Count[] = []
  let last = expressionEnd(source, first + 1)
  let hasDefault = false
  while (source.word(last + 1) === 'case' || source.word(last + 1) === 'default') {
    hasDefault = source.word(last + 1) === 'default'
    const brace = seek(source.tokens, last + 1, '{')
    const way = { line: source.line(last + 1), marker: markEntry(source, brace) }
    source.outline.clauses.push(way)
    ways.push(way)
    last = markYulBlock(source, brace)
  }
  if (!hasDefault) {
    const none = source.newMarker()
    source.after(last, `default{${source.yul(none)}}`)
    ways.push({ marker: none })
  }
  source.outline.branches.push({ line: source.line(first), ways })
  return last
}

/** `let a, b := f()`, `let a`, `a, b := f()` or `f()`. */
function simpleEnd(source: Marking, first: number): number {
  let last = source.word(first) === 'let' ? first + 1 : expressionEnd(source, first)
  while (source.word(last + 1) === ',') last += 2
  return source.word(last + 1) === ':=' ? expressionEnd(source, last + 2) : last
}

function markStatement(source: Marking, first: number): number {
  const keyword = source.word(first)
  const line = source.line(first)
  if (keyword === '{') return markYulBlock(source, first)
  if (keyword === 'function') {
    const brace = seek(source.tokens, first, '{')
    const name = source.word(first + 1) as string
    source.outline.functions.push({ name, line, marker: markEntry(source, brace) })
    return markYulBlock(source, brace)
  }
  const marker = source.newMarker()
  source.before(first, source.yul(marker))
  source.outline.statements.push({ line, marker })
  if (keyword === 'switch') return markSwitch(source, first)
  if (keyword === 'for') {
    const post = expressionEnd(source, markYulBlock(source, first + 1) + 1) + 1
    return markYulBlock(source, markYulBlock(source, post) + 1)
  }
  if (keyword !== 'if') return simpleEnd(source, first)
  const brace = expressionEnd(source, first + 1) + 1
  const taken = markEntry(source, brace)
  source.outline.branches.push({ line, ways: [{ marker: taken }, { marker, less: taken }] })
  return markYulBlock(source, brace)
}

export function markYulBlock(source: Marking, brace: number): number {
  const last = source.closer(brace)
  for (let index = brace + 1; index < last; index++) index = markStatement(source, index)
  return last
}
