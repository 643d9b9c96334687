import { rangeOf, type SyntaxTree, seek, type Token, tokenize } from '#compiler'

/** A node of solc's AST, Solidity's or Yul's. Which fields it has depends on its type. */
export interface Node {
  nodeType: string
  id: number
  src: string
  name: string
  kind?: string
  operator: string
  memberName?: string
  referencedDeclaration?: number
  typeDescriptions?: { typeIdentifier?: string; typeString?: string }
  constant?: boolean
  mutability?: string
  stateVariable?: boolean
  stateMutability?: string
  /** A literal's text, or the value in a declaration or in a Yul assignment. */
  value?: Node | string
  expression?: Node
  baseExpression?: Node
  subExpression: Node
  leftExpression: Node
  rightExpression: Node
  leftHandSide: Node
  rightHandSide: Node
  condition?: Node
  trueExpression: Node
  falseExpression: Node
  components?: (Node | null)[]
  arguments?: Node[] | null
  options?: Node[]
  declarations: (Node | null)[]
  initialValue?: Node
  externalCall: Node
  /** The id of the function behind a user-defined operator. */
  function?: number
  /** Those of a `using` directive. */
  functionList?: { operator?: string; definition?: Node }[]
  typeName?: Node
  functionName: Node
  variables?: Node[]
  variableNames?: Node[]
  functionReturnParameters: number
  /** A function's list, or the members of a list. */
  parameters: Node & Node[]
  returnParameters: Node
  modifiers: Node[]
  modifierName: Node
  body?: Node
  initializationExpression?: Node
  loopExpression?: Node
}

/** In characters. */
export interface Range {
  start: number
  end: number
}

export interface Edit extends Range {
  text: string
}

/** In the order of the source. */
export function childrenOf(node: Node): Node[] {
  return (Object.values(node).flat() as Node[])
    .filter((value) => value?.nodeType)
    .sort((left, right) => rangeOf(left).start - rangeOf(right).start)
}

export function typeOf(node: Node | null | undefined): string {
  return node?.typeDescriptions?.typeString ?? ''
}

/** The value of an expression that consists of literals, if it is a whole number. */
export function constantOf(node: Node): bigint | undefined {
  if (node.nodeType === 'YulLiteral' && node.kind === 'number') return BigInt(node.value as string)
  const [, minus, digits] =
    /^t_rational_(minus_)?(\d+)_by_1$/.exec(node.typeDescriptions?.typeIdentifier ?? '') ?? []
  return digits === undefined ? undefined : BigInt(minus ? `-${digits}` : digits)
}

/** A part of a text, with edits that lie inside it, in order. */
export function edited(text: string, { start, end }: Range, edits: readonly Edit[]): string {
  const pieces = edits.map(
    (edit, index) => text.slice(edits[index - 1]?.end ?? start, edit.start) + edit.text,
  )
  return pieces.join('') + text.slice(edits.at(-1)?.end ?? start, end)
}

const indexes = new WeakMap<object, Map<number, Node>>()

function nodesById(roots: readonly unknown[]): Map<number, Node> {
  const nodes = new Map<number, Node>()
  const add = (node: Node): void => {
    nodes.set(node.id, node)
    // What a function's body declares is never asked for.
    for (const child of childrenOf(node)) if (child !== node.body) add(child)
  }
  for (const root of roots) add(root as Node)
  return nodes
}

/** A source with its AST. */
export class ParsedSource {
  readonly text: string
  readonly root: Node
  private readonly tokens: readonly Token[]
  private readonly declarations: ReadonlyMap<number, Node>
  /** For each byte, the number of characters before it. */
  private readonly characters: number[] = []

  constructor({ text, root, neighbours }: SyntaxTree) {
    this.text = text
    this.root = root as Node
    this.tokens = tokenize(text)
    const declarations = indexes.get(neighbours) ?? nodesById(neighbours)
    indexes.set(neighbours, declarations)
    this.declarations = declarations
    for (const { 0: character, index } of text.matchAll(/.|$/gsu)) {
      this.characters.push(...Array(Buffer.byteLength(character) || 1).fill(index))
    }
  }

  range(node: Node): Range {
    const { start, end } = rangeOf(node)
    return { start: this.characters[start] as number, end: this.characters[end] as number }
  }

  textOf(node: Node): string {
    const { start, end } = this.range(node)
    return this.text.slice(start, end)
  }

  /** A node's text, with other text in the place of a node inside it. */
  textWith(node: Node, inner: Node, text: string): string {
    return edited(this.text, this.range(node), [{ ...this.range(inner), text }])
  }

  /** Undefined for a local variable or a built-in. */
  declaration(id: number | undefined): Node | undefined {
    return id === undefined ? undefined : this.declarations.get(id)
  }

  /** The binary operators that `using` directives give to the type of an expression. */
  operatorsOf({ typeDescriptions }: Node): string[] {
    return [...this.declarations.values()]
      .filter(
        ({ typeName }) =>
          typeName?.typeDescriptions?.typeIdentifier === typeDescriptions?.typeIdentifier,
      )
      .flatMap(({ functionList = [] }) => functionList)
      .flatMap(({ operator, definition }) => {
        const operands = this.declaration(definition?.referencedDeclaration)?.parameters.parameters
        return operator && operands?.length === 2 ? operator : []
      })
  }

  /** The first token from an offset on, or the first of these that no later bracket encloses. */
  tokenFrom(offset: number, ...texts: string[]): Token {
    const first = this.tokens.findIndex(({ start }) => start >= offset)
    return this.tokens[texts.length > 0 ? seek(this.tokens, first, ...texts) : first] as Token
  }
}
