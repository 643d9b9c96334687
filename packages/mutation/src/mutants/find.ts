import type { SyntaxTree } from '#compiler'
import { assignedValues, conditionChanges, expressionChanges, valueChanges } from './expressions.ts'
import { functionSite } from './function-site.ts'
import type { Change, Mutant, MutantKind, Site } from './mutant.ts'
import { childrenOf, edited, type Node, ParsedSource, type Range, typeOf } from './syntax.ts'
import { yulChanges } from './yul.ts'

const SIMPLE_STATEMENT = /^(ExpressionStatement|EmitStatement|RevertStatement|Return)$/
const YUL_STATEMENT = /^Yul(ExpressionStatement|Assignment|VariableDeclaration|If|Switch|ForLoop)$/
const IN_STORAGE = /^mapping\(| storage (ref|pointer)$/

/** Walks a source, and notes each change with the site where it can be switched on. */
class Finder {
  readonly found: Omit<Mutant, 'source' | 'index'>[] = []
  private readonly source: ParsedSource
  private contract: string | undefined

  constructor(source: ParsedSource) {
    this.source = source
  }

  visit(node: Node, parent?: Node): void {
    const { nodeType, condition } = node
    if (parent?.nodeType === 'SourceUnit') {
      this.contract = nodeType === 'ContractDefinition' ? node.name : undefined
    }
    if (SIMPLE_STATEMENT.test(nodeType)) {
      this.statement(node, parent as Node)
    } else if (YUL_STATEMENT.test(nodeType)) {
      const names = node.variables?.map(({ name }) => name)
      const site = { ...this.source.range(node), declared: names && `let ${names.join(', ')}` }
      const setsPointer = node.variableNames?.some(({ name }) => name.includes('.'))
      this.add({ ...site, form: 'yul', setsPointer }, yulChanges(this.source, node))
    } else if (nodeType === 'VariableDeclarationStatement' && node.initialValue) {
      this.assigned(node.declarations, node.initialValue)
    } else if (nodeType === 'VariableDeclaration' && node.value) {
      const value = node.value as Node
      if (node.constant) this.add(undefined, this.changesIn(value), this.source.range(value))
      else this.assigned([node], value)
    } else if (/^(If|While|DoWhile|For)Statement$/.test(nodeType) && condition) {
      const forced = nodeType === 'IfStatement' ? conditionChanges(this.source, condition) : []
      this.expression(condition, forced)
    } else if (nodeType === 'TryStatement') {
      this.tried(node.externalCall)
    } else if (/^(ModifierInvocation|InheritanceSpecifier)$/.test(nodeType)) {
      for (const argument of node.arguments ?? []) this.expression(argument)
    } else if (nodeType === 'FunctionDefinition' && node.body) {
      this.modifiers(node)
    }
    for (const child of childrenOf(node)) this.visit(child, node)
  }

  /** Leaves out changes that make no difference to the text, or the same one as another. */
  private add(site: Site | undefined, changes: readonly Change[], range = site as Range): void {
    const { text } = this.source
    const seen = new Set([edited(text, range, [])])
    for (const change of changes) {
      const mutated = edited(text, range, [change])
      if (!seen.has(mutated)) this.found.push({ ...change, site, contract: this.contract })
      seen.add(mutated)
    }
  }

  private changesIn(node: Node, parent?: Node): Change[] {
    // A change to the length in a type, as in `new uint[2 * 3][](1)`, would not compile.
    if (/TypeName$/.test(node.nodeType) || typeOf(node).startsWith('type(')) return []
    const inner = childrenOf(node).flatMap((child) => this.changesIn(child, node))
    return [...expressionChanges(this.source, node, parent), ...inner]
  }

  private expression(root: Node, more: readonly Change[] = [], type = typeOf(root)): void {
    const cast = /^(u?int|bytes)\d+$/.test(type) ? type : undefined
    const site: Site = { ...this.source.range(root), form: 'expression', cast }
    this.add(site, [...this.changesIn(root), ...more])
  }

  /** `try` must be followed by a call, so each value that goes into the call is a site. */
  private tried(call: Node): void {
    let callee = call.expression as Node
    const values = [...(call.arguments ?? [])]
    for (; callee.options; callee = callee.expression as Node) values.push(...callee.options)
    const target = callee.nodeType === 'MemberAccess' ? (callee.expression as Node) : callee
    for (const value of [target, ...values]) this.expression(value)
  }

  private assigned(targets: readonly (Node | null)[], whole: Node): void {
    for (const [value, type] of assignedValues(targets, whole)) {
      this.expression(value, valueChanges(this.source, value, type, 'Assignment'), type)
    }
  }

  private statement(node: Node, parent: Node): void {
    const { source } = this
    const { expression } = node
    const target = expression?.leftHandSide
    if (node === parent.initializationExpression || node === parent.loopExpression) {
      this.expression(expression as Node)
    } else if (target && this.isImmutable(target)) {
      // Before 0.8.21, solc refuses to assign one inside an `if`.
      this.assigned([target], expression.rightHandSide)
    } else if (!/^console2?\./.test(source.textOf(node))) {
      const { start } = source.range(node)
      const range = { start, end: source.tokenFrom(start, ';').end }
      const changes = [...this.changesIn(node), ...this.returnChanges(node)]
      const kind = this.removalOf(node)
      if (kind) changes.push({ ...range, kind, text: /Block$/.test(parent.nodeType) ? '' : '{}' })
      this.add({ ...range, form: 'statement' }, changes)
    }
  }

  private returnChanges({ nodeType, expression, functionReturnParameters }: Node): Change[] {
    const { source } = this
    if (nodeType !== 'Return' || !expression) return []
    const results: Node[] = source.declaration(functionReturnParameters)?.parameters ?? []
    const values = results.length === 1 ? [expression] : (expression.components ?? [])
    if (values.length !== results.length) return []
    return (values as Node[]).flatMap((value, index): Change[] => {
      const result = results[index] as Node
      const isText = /^(string|bytes)\s+memory\b/.test(source.textOf(result))
      return isText
        ? [{ ...source.range(value), kind: 'ReturnValue', text: '""' }]
        : valueChanges(source, value, typeOf(result), 'ReturnValue')
    })
  }

  private removalOf({ nodeType, expression }: Node): MutantKind | undefined {
    if (nodeType === 'EmitStatement') return 'RemovedEvent'
    if (nodeType === 'RevertStatement') return 'RemovedCheck'
    if (nodeType === 'Return' || !expression) return undefined
    if (expression.nodeType === 'FunctionCall') {
      const called = expression.expression?.typeDescriptions?.typeIdentifier ?? ''
      if (/^t_function_(require|assert|revert)_/.test(called)) return 'RemovedCheck'
      return /^t_function_(byte)?array(push|pop)_/.test(called) ? 'RemovedWrite' : 'RemovedCall'
    }
    return this.isState(expression.leftHandSide ?? expression.subExpression)
      ? 'RemovedWrite'
      : undefined
  }

  private isImmutable(target: Node | null): boolean {
    if (target?.components) return target.components.some((one) => this.isImmutable(one))
    return this.source.declaration(target?.referencedDeclaration)?.mutability === 'immutable'
  }

  private isState(target: Node | null | undefined): boolean {
    if (!target) return false
    if (target.components) return target.components.some((one) => this.isState(one))
    return (
      this.source.declaration(target.referencedDeclaration)?.stateVariable === true ||
      IN_STORAGE.test(typeOf(target.baseExpression ?? target.expression))
    )
  }

  private modifiers(definition: Node): void {
    const { source } = this
    // A constructor's list also has the calls of base constructors.
    const changes = definition.modifiers
      .filter(({ modifierName }) => {
        const declaration = source.declaration(modifierName.referencedDeclaration)
        return declaration?.nodeType === 'ModifierDefinition'
      })
      .map((modifier): Change => ({ ...source.range(modifier), kind: 'RemovedModifier', text: '' }))
    const site = definition.kind === 'constructor' ? undefined : functionSite(source, definition)
    this.add(site, changes, source.range(definition))
  }
}

/** All the mutants of a source, in its order. */
export function findMutants(tree: SyntaxTree): Mutant[] {
  const source = new ParsedSource(tree)
  const finder = new Finder(source)
  finder.visit(source.root)
  return finder.found
    .sort((left, right) => left.start - right.start)
    .map((mutant, index) => ({ ...mutant, source: tree.source, index }))
}
