// The changes that a statement of inline assembly can undergo, leaving aside the blocks inside it.

import type { Change, MutantKind } from './mutant.ts'
import { constantOf, type Node, type ParsedSource } from './syntax.ts'

const SWAPS: Record<string, [MutantKind, ...string[]]> = {
  add: ['Arithmetic', 'sub', 'mul'],
  sub: ['Arithmetic', 'add'],
  mul: ['Arithmetic', 'div', 'add'],
  div: ['Arithmetic', 'mul'],
  sdiv: ['Arithmetic', 'mul', 'div'],
  mod: ['Arithmetic', 'div'],
  smod: ['Arithmetic', 'sdiv', 'mod'],
  exp: ['Arithmetic', 'mul'],
  addmod: ['Arithmetic', 'mulmod'],
  mulmod: ['Arithmetic', 'addmod'],
  shl: ['Bitwise', 'shr'],
  shr: ['Bitwise', 'shl'],
  sar: ['Bitwise', 'shl', 'shr'],
  and: ['Bitwise', 'or'],
  or: ['Bitwise', 'and'],
  xor: ['Bitwise', 'or'],
  caller: ['Sender', 'origin'],
  origin: ['Sender', 'caller'],
}

const OPPOSITES: Record<string, string> = { lt: 'gt', gt: 'lt', slt: 'sgt', sgt: 'slt' }

const REMOVALS: [RegExp, MutantKind][] = [
  [/^(revert|invalid)$/, 'RemovedCheck'],
  [/^log\d$/, 'RemovedEvent'],
  [/^([stm]store8?|(calldata|code|extcode|returndata|m)copy)$/, 'RemovedWrite'],
]

/** Whether both instructions give back one operand, given the other. */
function areNeutral(names: string[], [first, second]: (bigint | undefined)[]): boolean {
  const areAll = (pattern: RegExp): boolean => names.every((name) => pattern.test(name))
  return (
    (first === 0n && areAll(/^(shl|shr|sar|or|xor)$/)) ||
    (second === 0n && areAll(/^(add|sub|or|xor)$/)) ||
    (second === 1n && areAll(/^(mul|s?div|exp)$/))
  )
}

function callChanges(source: ParsedSource, call: Node, caller?: string): Change[] {
  if (call.nodeType !== 'YulFunctionCall') return []
  const { name } = call.functionName
  const operands = call.arguments as Node[]
  const change = (kind: MutantKind, text: string): Change => ({ ...source.range(call), kind, text })
  const renamed = (other: string): string => source.textWith(call, call.functionName, other)

  const [kind = 'Arithmetic', ...others] = Object.hasOwn(SWAPS, name) ? (SWAPS[name] ?? []) : []
  const changes = others
    .filter((other) => !areNeutral([name, other], operands.map(constantOf)))
    .map((other) => change(kind, renamed(other)))
  const isOrdering = Object.hasOwn(OPPOSITES, name)
  if (isOrdering)
    changes.push(change('Comparison', `iszero(${renamed(OPPOSITES[name] as string)})`))
  // Dropping an `iszero` around it has the same effect.
  if ((isOrdering || name === 'eq') && caller !== 'iszero') {
    changes.push(change('Comparison', `iszero(${source.textOf(call)})`))
  }
  if (name === 'iszero' || name === 'not') {
    changes.push(change(name === 'not' ? 'Bitwise' : 'Logic', source.textOf(operands[0] as Node)))
  }
  return [...changes, ...operands.flatMap((operand) => callChanges(source, operand, name))]
}

export function yulChanges(source: ParsedSource, statement: Node): Change[] {
  const { nodeType, condition, expression, value } = statement
  const root = condition ?? expression ?? (value as Node | undefined)
  if (!root) return []
  const changes = callChanges(source, root)
  const add = (node: Node, kind: MutantKind, text: string): void =>
    void changes.push({ ...source.range(node), kind, text })

  const targets = statement.variableNames ?? statement.variables
  if (nodeType === 'YulIf') {
    for (const text of ['1', '0']) add(root, 'Condition', text)
  } else if (nodeType === 'YulExpressionStatement') {
    const [, kind] = REMOVALS.find(([names]) => names.test(root.functionName.name)) ?? []
    if (kind) add(statement, kind, '')
  } else if (targets?.length === 1) {
    add(root, 'Assignment', constantOf(root) === 0n ? '1' : '0')
  }
  return changes
}
