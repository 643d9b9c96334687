import { CONTRACT_KINDS, seek, type Token } from '#compiler'

/** A function, modifier or constructor that has a body, or an expression that a constructor runs. */
export interface Declaration {
  readonly kind: 'function' | 'modifier' | 'constructor'
  /** The keyword, for those that have no name. */
  readonly name: string
  /** Undefined for a free function. */
  readonly contract: string | undefined
  /** The indexes of its keyword and of its body's opening brace. */
  readonly firstToken: number
  readonly bodyToken: number
  /** For a state variable's initial value, or the arguments in a list of base contracts. */
  readonly isExpression?: boolean
  readonly start: number
  readonly end: number
}

const KEYWORDS = ['function', 'modifier', 'constructor', 'fallback', 'receive']

function readDeclaration(
  tokens: readonly Token[],
  firstToken: number,
  bodyToken: number,
  contract: string | undefined,
): Declaration {
  const { text: keyword, start } = tokens[firstToken] as Token
  const kind = keyword === 'modifier' || keyword === 'constructor' ? keyword : 'function'
  const next = tokens[firstToken + 1]?.text as string
  const name = next !== '(' ? next : keyword === 'function' ? 'fallback' : keyword
  const { end } = tokens[(tokens[bodyToken] as Token).closer] as Token
  return { kind, name, contract, firstToken, bodyToken, start, end }
}

/** What lies between two tokens. */
function readExpression(
  tokens: readonly Token[],
  before: number,
  after: number,
  contract: string | undefined,
): Declaration {
  const range = { start: (tokens[before] as Token).end, end: (tokens[after - 1] as Token).end }
  const indexes = { firstToken: before - 1, bodyToken: after - 1 }
  return {
    kind: 'constructor',
    name: 'constructor',
    contract,
    isExpression: true,
    ...indexes,
    ...range,
  }
}

function readScope(
  tokens: readonly Token[],
  from: number,
  to: number,
  contract?: string,
): Declaration[] {
  const found: Declaration[] = []
  for (let index = from; index < to; ) {
    const first = tokens[index]?.text === 'abstract' ? index + 1 : index
    const keyword = tokens[first]?.text as string
    const sign = seek(tokens, first, '=', '{', ';')
    const hasValue = tokens[sign]?.text === '='
    const stop = hasValue ? seek(tokens, sign, ';') : sign
    const { text, closer = to } = tokens[stop] ?? {}
    if (text === '{' && CONTRACT_KINDS.has(keyword)) {
      const name = tokens[first + 1]?.text
      found.push(
        readExpression(tokens, first + 1, stop, name),
        ...readScope(tokens, stop + 1, closer, name),
      )
    } else if (hasValue && contract && seek(tokens, first, 'constant', '=') === sign) {
      found.push(readExpression(tokens, sign, stop, contract))
    } else if (text === '{' && KEYWORDS.includes(keyword)) {
      found.push(readDeclaration(tokens, first, stop, contract))
    }
    index = closer + 1
  }
  return found
}

/** In the order of the source. */
export function findDeclarations(tokens: readonly Token[]): Declaration[] {
  return readScope(tokens, 0, tokens.length)
}

export function qualifiedName({ contract, name }: Declaration): string {
  return contract === undefined ? name : `${contract}.${name}`
}
