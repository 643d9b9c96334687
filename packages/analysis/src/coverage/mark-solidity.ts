import { seek } from '#compiler'
import { type Declaration, findDeclarations, qualifiedName } from '../trace/source/declarations.ts'
import { markYulBlock } from './mark-yul.ts'
import { type Count, Marking } from './outline.ts'

// Each function takes the index of a construct's first token, and returns that of its last.

const TEST_FUNCTION = /^(test|invariant|statefulFuzz|table)/
/** Any other word in a function's header names a modifier or a base contract. */
const HEADER_WORDS =
  /^(public|private|internal|external|pure|view|payable|constant|virtual|override|returns|\()$/

function markBlock(source: Marking, brace: number): number {
  const last = source.closer(brace)
  for (let index = brace + 1; index < last; index++) index = markStatement(source, index)
  return last
}

/** The body of an `if` or a loop, which need not be a block. */
function markBody(source: Marking, first: number, marker?: number): number {
  source.before(first, marker === undefined ? '{' : `{${source.solidity(marker)}`)
  const last = markStatement(source, first)
  source.after(last, '}')
  return last
}

function markIf(source: Marking, first: number): number {
  const [taken, skipped] = [source.newMarker(), source.newMarker()]
  source.outline.branches.push({
    line: source.line(first),
    ways: [{ marker: taken }, { marker: skipped }],
  })
  const last = markBody(source, source.closer(first + 1) + 1, taken)
  if (source.word(last + 1) === 'else') return markBody(source, last + 2, skipped)
  source.after(last, `else{${source.solidity(skipped)}}`)
  return last
}

function markTry(source: Marking, first: number): number {
  const ways: Count[] = []
  source.outline.branches.push({ line: source.line(first), ways })
  let last = first - 1
  do {
    let brace = seek(source.tokens, last + 1, '{')
    // Call options, such as `{value: 1}`, come before the block.
    while (source.word(brace + 2) === ':')
      brace = seek(source.tokens, source.closer(brace) + 1, '{')
    const marker = source.newMarker()
    if (ways.length > 0) source.outline.clauses.push({ line: source.line(last + 1), marker })
    ways.push({ marker })
    source.after(brace, source.solidity(marker))
    last = markBlock(source, brace)
  } while (source.word(last + 1) === 'catch')
  return last
}

/** Its ways are in forge's order: failure, then success. */
function markRequire(source: Marking, first: number): number {
  const [failed, passed] = [source.newMarker(), source.newMarker()]
  source.outline.branches.push({
    line: source.line(first),
    ways: [{ marker: failed }, { marker: passed }],
  })
  source.after(first + 1, '(')
  source.before(seek(source.tokens, first + 2, ',', ')'), `)||${source.expression(failed)}`)
  const last = seek(source.tokens, first, ';')
  source.after(last, source.solidity(passed))
  return last
}

function markStatement(source: Marking, first: number): number {
  const keyword = source.word(first)
  const next = source.word(first + 1)
  if (keyword === '{') return markBlock(source, first)
  if (keyword === 'unchecked' && next === '{') return markBlock(source, first + 1)
  if (keyword === 'assembly') return markYulBlock(source, seek(source.tokens, first, '{'))
  if (keyword === '_' && next === ';') return first + 1

  const marker = source.newMarker()
  source.before(first, source.solidity(marker))
  source.outline.statements.push({ line: source.line(first), marker })
  if (keyword === 'if') return markIf(source, first)
  if (keyword === 'try') return markTry(source, first)
  if (keyword === 'require' && next === '(') return markRequire(source, first)
  if (keyword === 'for' || keyword === 'while')
    return markBody(source, source.closer(first + 1) + 1)
  return seek(source.tokens, keyword === 'do' ? markBody(source, first + 1) + 1 : first, ';')
}

/** The last token of the parameter list, if modifiers follow it. */
function placeForModifier(
  source: Marking,
  { kind, firstToken, bodyToken }: Declaration,
): number | undefined {
  if (kind === 'modifier') return undefined
  const last = source.closer(seek(source.tokens, firstToken, '('))
  for (let index = last + 1; index < bodyToken; index = source.closer(index) + 1) {
    if (!HEADER_WORDS.test(source.word(index) as string)) return last
  }
  return undefined
}

function markDeclaration(source: Marking, declaration: Declaration): void {
  const { firstToken, bodyToken, contract } = declaration
  const { functions } = source.outline
  source.owner = firstToken
  const marker = source.newMarker()
  functions.push({ name: qualifiedName(declaration), line: source.line(firstToken), marker })
  // A function has run even if its first modifier reverts, so a new one goes before that.
  const place = placeForModifier(source, declaration)
  if (place === undefined) {
    source.after(bodyToken, source.solidity(marker))
  } else {
    const name = `coverage$${source.group}$${marker}`
    // Before the function, it would take over that one's NatSpec.
    source.after(source.closer(bodyToken), `modifier ${name}(){${source.solidity(marker)} _;}`)
    source.after(place, name)
  }
  const firstInside = functions.length
  markBlock(source, bodyToken)
  const inside = functions.splice(firstInside)
  functions.push(
    ...inside.map((item) => ({ ...item, name: contract ? `${contract}.${item.name}` : item.name })),
  )
}

/** Puts a marker before every statement, at the start of every function and on every branch. */
export function markSource(text: string, group: number, skipsTests: boolean): Marking {
  const source = new Marking(text, group)
  const declarations = findDeclarations(source.tokens).filter(({ isExpression }) => !isExpression)
  const tests = declarations.filter(({ name, contract }) => contract && TEST_FUNCTION.test(name))
  const skipped = new Set(skipsTests ? tests.map(({ contract }) => contract) : [])
  for (const declaration of declarations) {
    if (!skipped.has(declaration.contract)) markDeclaration(source, declaration)
  }
  return source
}
