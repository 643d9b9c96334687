// The changes that one Solidity expression can undergo, leaving aside those inside it.

import type { Change, MutantKind } from './mutant.ts'
import { constantOf, edited, type Node, type ParsedSource, typeOf } from './syntax.ts'

const SWAPS: Record<string, [MutantKind, ...string[]]> = {
  '+': ['Arithmetic', '-', '*'],
  '-': ['Arithmetic', '+'],
  '*': ['Arithmetic', '/', '+'],
  '/': ['Arithmetic', '*'],
  '%': ['Arithmetic', '/'],
  '**': ['Arithmetic', '*'],
  '<<': ['Bitwise', '>>'],
  '>>': ['Bitwise', '<<'],
  '&': ['Bitwise', '|'],
  '|': ['Bitwise', '&'],
  '^': ['Bitwise', '|'],
  '<': ['Comparison', '<=', '>='],
  '<=': ['Comparison', '<', '>'],
  '>': ['Comparison', '>=', '<='],
  '>=': ['Comparison', '>', '<'],
  '==': ['Comparison', '!='],
  '!=': ['Comparison', '=='],
  '&&': ['Logic', '||'],
  '||': ['Logic', '&&'],
}

/** An operator can take the place of another of its group without changing what binds to what. */
const PEERS = [
  ['+', '-'],
  ['*', '/', '%'],
  ['<<', '>>'],
  ['<', '<=', '>', '>='],
  ['==', '!='],
]

const DROPPED_PREFIXES: Record<string, MutantKind> = {
  '!': 'Logic',
  '-': 'Arithmetic',
  '~': 'Bitwise',
}
const SENDERS: Record<string, string> = { 'msg.sender': 'tx.origin', 'tx.origin': 'msg.sender' }

/** Undefined for a fraction. */
const FOLDS: Record<string, (left: bigint, right: bigint) => bigint | undefined> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => (right !== 0n && left % right === 0n ? left / right : undefined),
  '<<': (left, right) => (right < 256n ? left << right : undefined),
  '>>': (left, right) => left >> right,
  '&': (left, right) => left & right,
  '|': (left, right) => left | right,
}

/** Whether an operator gives back its left operand when this is the right one. */
export function isNeutral(operator: string, right: bigint | undefined): boolean {
  if (right === 0n) return ['+', '-', '<<', '>>', '|', '^'].includes(operator)
  return right === 1n && ['*', '/', '**'].includes(operator)
}

/** In `a < b ? a : b`, it makes no difference which way a tie goes. */
function choosesOperand(source: ParsedSource, node: Node, parent: Node | undefined): boolean {
  if (parent?.nodeType !== 'Conditional' || parent.condition !== node) return false
  const texts = (...nodes: Node[]): string => String(nodes.map((one) => source.textOf(one)).sort())
  return (
    texts(node.leftExpression, node.rightExpression) ===
    texts(parent.trueExpression, parent.falseExpression)
  )
}

/** False if the swap plainly changes nothing, or makes what solc would refuse. */
function isWorthSwapping(source: ParsedSource, node: Node, to: string, parent?: Node): boolean {
  const { operator, leftExpression, rightExpression } = node
  if (node.function !== undefined && !source.operatorsOf(leftExpression).includes(to)) return false
  const [left, right, value] = [leftExpression, rightExpression, node].map(constantOf)
  if (isNeutral(operator, right) && isNeutral(to, right)) return false
  if (to === '/' && right === 0n) return false
  if (/^[<>]=?$/.test(operator))
    return to[0] !== operator[0] || !choosesOperand(source, node, parent)
  if (left === undefined || right === undefined || value === undefined) return true
  const folded = FOLDS[to]?.(left, right)
  if (folded === undefined || folded === value) return false
  return (folded >= 0n || value < 0n) && folded < 1n << 256n
}

/** A node's text with another operator, which is the first token from `offset` on. */
function withOperator(source: ParsedSource, node: Node, offset: number, text: string): string {
  const { start } = source.tokenFrom(offset)
  const end = start + node.operator.length
  return edited(source.text, source.range(node), [{ start, end, text }])
}

type Replacement = [kind: MutantKind, text: string]

function ofBinary(source: ParsedSource, node: Node, parent: Node | undefined): Replacement[] {
  const [kind = 'Arithmetic', ...operators] = SWAPS[node.operator] ?? []
  return operators
    .filter((operator) => isWorthSwapping(source, node, operator, parent))
    .map((operator) => {
      const isPeer = PEERS.some(
        (peers) => peers.includes(operator) && peers.includes(node.operator),
      )
      const [left = '', right = ''] = [node.leftExpression, node.rightExpression].map((operand) =>
        operand.nodeType === 'BinaryOperation' && kind !== 'Comparison' && !isPeer
          ? `(${source.textOf(operand)})`
          : source.textOf(operand),
      )
      const { start } = source.tokenFrom(source.range(node.leftExpression).end)
      const text = edited(source.text, source.range(node), [
        { ...source.range(node.leftExpression), text: left },
        { start, end: start + node.operator.length, text: operator },
        { ...source.range(node.rightExpression), text: right },
      ])
      return [kind, parent?.nodeType === 'BinaryOperation' && !isPeer ? `(${text})` : text]
    })
}

function ofUnary(source: ParsedSource, node: Node): Replacement[] {
  const { operator, subExpression } = node
  const kind = DROPPED_PREFIXES[operator]
  if (kind) return constantOf(node) === 0n ? [] : [[kind, source.textOf(subExpression)]]
  if (operator === 'delete') return []
  const [whole, operand] = [source.range(node), source.range(subExpression)]
  const offset = whole.start < operand.start ? whole.start : operand.end
  return [['Arithmetic', withOperator(source, node, offset, operator === '++' ? '--' : '++')]]
}

function ofAssignment(source: ParsedSource, node: Node): Replacement[] {
  const operator = node.operator.slice(0, -1)
  const [, swapped] = SWAPS[operator] ?? []
  if (swapped === undefined) return []
  const isIdle = isNeutral(operator, constantOf(node.rightHandSide))
  const { end } = source.range(node.leftHandSide)
  return (isIdle ? ['='] : [`${swapped}=`, '=']).map((text) => [
    'Assignment',
    withOperator(source, node, end, text),
  ])
}

function replacementsOf(source: ParsedSource, node: Node, parent: Node | undefined): Replacement[] {
  if (node.nodeType === 'BinaryOperation') return ofBinary(source, node, parent)
  if (node.nodeType === 'UnaryOperation') return ofUnary(source, node)
  if (node.nodeType === 'Assignment') return ofAssignment(source, node)
  if (node.nodeType === 'Literal' && node.kind === 'bool') {
    return [['Logic', String(node.value !== 'true')]]
  }
  const other = SENDERS[`${typeOf(node.expression)}.${node.memberName}`]
  return other ? [['Sender', other]] : []
}

/** Those that force a branch one way. */
export function conditionChanges(source: ParsedSource, condition: Node): Change[] {
  return ['true', 'false'].map((text) => ({ ...source.range(condition), kind: 'Condition', text }))
}

/** With its type spelt out, so that it can stand beside any other value of the type. */
function zeroOf(type: string): string | undefined {
  if (type === 'bool') return 'false'
  if (type === 'address payable') return 'payable(address(0))'
  if (/^((u?int|bytes)\d+|address)$/.test(type)) return `${type}(0)`
  const zeros = /^tuple\(([\w ,]+)\)$/.exec(type)?.[1]?.split(',').map(zeroOf)
  return zeros?.every(Boolean) ? `(${zeros.join(', ')})` : undefined
}

function otherValues(source: ParsedSource, value: Node, type: string): string[] {
  if (type === 'bool') return ['true', 'false']
  const isZero = constantOf(value) === 0n || /^(\w+\()+0\)+$/.test(source.textOf(value))
  if (/^u?int\d+$/.test(type)) return [isZero ? '1' : '0']
  const zero = zeroOf(type)
  return isZero || !zero ? [] : [zero]
}

/** The values that go to these variables, each with its type. A tuple that is written out has several. */
export function assignedValues(targets: readonly (Node | null)[], value: Node): [Node, string][] {
  const [first] = targets
  if (targets.length === 1)
    return first?.components ? assignedValues(first.components, value) : [[value, typeOf(first)]]
  if (value.components?.length !== targets.length) return [[value, typeOf(value)]]
  return value.components.flatMap((one, index) =>
    assignedValues([targets[index] ?? null], one as Node),
  )
}

/** Those that put a fixed value of this type in the place of one that is assigned or returned. */
export function valueChanges(
  source: ParsedSource,
  value: Node,
  type: string,
  kind: MutantKind,
): Change[] {
  return otherValues(source, value, type).map((text) => ({ ...source.range(value), kind, text }))
}

export function expressionChanges(source: ParsedSource, node: Node, parent?: Node): Change[] {
  const changes = replacementsOf(source, node, parent).map(
    ([kind, text]): Change => ({ ...source.range(node), kind, text }),
  )
  if (node.nodeType === 'Conditional') return conditionChanges(source, node.condition as Node)
  if (node.nodeType !== 'Assignment' || node.operator !== '=') return changes
  return assignedValues([node.leftHandSide], node.rightHandSide).flatMap(([value, type]) =>
    valueChanges(source, value, type, 'Assignment'),
  )
}
