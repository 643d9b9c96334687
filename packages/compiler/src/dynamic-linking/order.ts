// `new X{salt: a}(b)` works out `a` before `b`, and the `deployCode` that stands for it does not.

import { childrenOf, type Node, type Site } from './syntax.ts'

function contains(node: Node, test: (node: Node) => boolean): boolean {
  return test(node) || childrenOf(node).some((child) => contains(child, test))
}

function assigns({ nodeType, operator }: Node): boolean {
  return nodeType === 'Assignment' || operator === '++' || operator === '--'
}

function callsToWrite({ kind, expression }: Node): boolean {
  const type = expression?.typeDescriptions?.typeIdentifier ?? ''
  return kind === 'functionCall' && /^t_function_[a-z\d]+_(non)?payable/.test(type)
}

/** Whether no call can change what an expression gives. */
function isLocal(node: Node, contract: Node): boolean {
  const { isPure, kind, nodeType, referencedDeclaration } = node
  if (isPure) return true
  if (kind === 'typeConversion') return isLocal(node.arguments?.[0] as Node, contract)
  const declares = ({ id, stateVariable }: Node): boolean =>
    id === referencedDeclaration && stateVariable === false
  return nodeType === 'Identifier' && contains(contract, declares)
}

export function dependsOnOrder(site: Site, contract: Node): boolean {
  const options = (site.kind === 'new' && site.callee.options) || []
  const parts = [...options, ...(site.node.arguments ?? [])]
  const changes = (writer: Node, reader: Node): boolean =>
    (contains(writer, assigns) && !reader.isPure) ||
    (contains(writer, callsToWrite) && !isLocal(reader, contract))
  return options.some((option) =>
    parts.some((other) => other !== option && (changes(option, other) || changes(other, option))),
  )
}
