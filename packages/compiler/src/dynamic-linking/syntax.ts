/** A node of solc's AST, with the fields that tell where and how a contract is created. */
export interface Node {
  nodeType: string
  id: number
  /** `start:length:file`, in bytes. */
  src: string
  name: string
  kind?: string
  contractKind?: string
  nodes?: Node[]
  linearizedBaseContracts?: number[]
  parameters?: { parameters: Node[] } | null
  expression?: Node
  arguments?: Node[]
  names?: string[]
  options?: Node[]
  typeName?: Node
  memberName?: string
  referencedDeclaration?: number
  externalCall?: Node
  clauses?: Node[]
  parameterTypes?: Node
  returnParameterTypes?: Node
  visibility?: string
  stateMutability?: string
  operator?: string
  stateVariable?: boolean
  /** Whether an expression is a constant. */
  isPure?: boolean
  typeDescriptions?: { typeIdentifier?: string }
}

export function rangeOf({ src }: Pick<Node, 'src'>): { start: number; end: number } {
  const [start = 0, length = 0] = src.split(':').map(Number)
  return { start, end: start + length }
}

export function textOf(node: Node, source: Buffer): string {
  const { start, end } = rangeOf(node)
  return source.toString('utf8', start, end)
}

/** solc's range for a function type takes in the token after it, so that one is put together. */
export function typeText(type: Node, source: Buffer): string {
  const { parameterTypes, returnParameterTypes, visibility, stateMutability } = type
  if (!parameterTypes || !returnParameterTypes) return textOf(type, source)
  const results =
    childrenOf(returnParameterTypes).length > 0
      ? `returns ${textOf(returnParameterTypes, source)}`
      : ''
  const mutability = stateMutability === 'nonpayable' ? '' : stateMutability
  return `function${textOf(parameterTypes, source)} ${visibility} ${mutability} ${results}`
}

export function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value) => value?.nodeType)
}

/** A place where a contract's creation code would be embedded. */
export type Site = { target: number | undefined; node: Node } & (
  | { kind: 'creationCode' }
  | {
      kind: 'new'
      typeName: Node
      /** `new Name`, with its options. */
      callee: Node
      /** Set if it is the call of this `try` statement. */
      attempt: Node | undefined
    }
)

function creationAt(node: Node | undefined, attempt?: Node): Site | undefined {
  const callee = node?.expression
  if (node?.nodeType !== 'FunctionCall' || !callee) return undefined
  const bare = callee.nodeType === 'FunctionCallOptions' ? callee.expression : callee
  const typeName = bare?.nodeType === 'NewExpression' ? bare.typeName : undefined
  const target = typeName?.referencedDeclaration
  return typeName && { kind: 'new', target, node, typeName, callee, attempt }
}

function creationCodeAt(node: Node): Site | undefined {
  if (node.memberName !== 'creationCode' || node.expression?.expression?.name !== 'type') return
  const target = node.expression.arguments?.[0]?.referencedDeclaration
  return { kind: 'creationCode', target, node }
}

/** Outer sites come first. Like forge, this does not look into the arguments of a `try new`. */
export function sitesIn(node: Node, sparesModifiers: boolean, isPure = false): Site[] {
  // A cheatcode is a view at best, and a modifier may be on a pure function.
  const staysPure =
    isPure ||
    node.stateMutability === 'pure' ||
    (sparesModifiers && node.nodeType === 'ModifierDefinition')
  const inside = (child: Node): Site[] => sitesIn(child, sparesModifiers, staysPure)
  const attempted = creationAt(node.externalCall, node)
  if (attempted) return [attempted, ...(node.clauses ?? []).flatMap(inside)]
  const site = creationAt(node) ?? (isPure ? undefined : creationCodeAt(node))
  const inner = (site?.node.arguments ?? childrenOf(node)).flatMap(inside)
  return site ? [site, ...inner] : inner
}
