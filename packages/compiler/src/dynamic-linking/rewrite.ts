// The Solidity that stands in for `new`. It is forge's to the byte, because a test's gas depends on
// its shape, and through the hash in the metadata even on its spaces.

import type { Edit } from './edits.ts'
import { dependsOnOrder } from './order.ts'
import { type Node, rangeOf, type Site, sitesIn, textOf, typeText } from './syntax.ts'

/** A contract, with the file that declares it. */
export interface Declared {
  node: Node
  source: string
  text: Buffer
  /** Makes the names of its helpers unique. */
  number: number
}

const VM_ADDRESS = '0x7109709ECfa91a80626fF3989D68f67F5b1DD12D'

const DEPLOY_PARAMETERS = ['', ', uint256 _value'].flatMap((value) =>
  ['', ', bytes memory _args'].flatMap((args) =>
    ['', ', bytes32 _salt'].map((salt) => `string memory _artifact${args}${value}${salt}`),
  ),
)

function deployOverloads(result: string, name = 'deployCode'): string {
  return DEPLOY_PARAMETERS.map(
    (parameters) => `    function ${name}(${parameters}) external returns (${result});\n`,
  ).join('')
}

function converterName(type: string, { number }: Declared): string {
  return `addressTo${type.replace(/\W/g, '')}${number}`
}

function canCallItself({ contractKind, nodes = [] }: Node, place: Node): boolean {
  const { start } = rangeOf(place)
  const inConstructor = nodes.some(
    (node) =>
      node.kind === 'constructor' && rangeOf(node).start < start && start < rangeOf(node).end,
  )
  return contractKind !== 'library' && !inConstructor
}

/** Escapes suit every version of solc, where `unicode"…"` needs 0.7. */
function stringLiteral(text: string): string {
  const escaped = text.replace(/[^ -~]+|["\\]/g, (run) =>
    Buffer.from(run).toString('hex').replace(/../g, '\\x$&'),
  )
  return `"${escaped}"`
}

function constructorParameters({ node }: Declared): Node[] {
  return node.nodes?.find(({ kind }) => kind === 'constructor')?.parameters?.parameters ?? []
}

export function encoderPath({ number }: Declared): string {
  return `foundry-pp/DeployHelper${number}.sol`
}

/** A struct takes arguments by position or by name, and inheriting brings their types into scope. */
export function encoderSource(contract: Declared): string {
  const { node, number, source, text } = contract
  let unnamed = 0
  const fields = constructorParameters(contract).map((parameter) => ({
    type: typeText(parameter.typeName as Node, text),
    name: parameter.name || `foundry_pp_ctor_arg${++unnamed}`,
  }))
  return `
// SPDX-License-Identifier: MIT
pragma solidity >=0.4.0;

import ${stringLiteral(source)};

abstract contract DeployHelper${number} is ${node.name} {
    struct FoundryPpConstructorArgs {
        ${fields.map(({ type, name }) => `${type} ${name};`).join(' ')}
    }
}

function encodeArgs${number}(DeployHelper${number}.FoundryPpConstructorArgs memory args) pure returns (bytes memory) {
    return abi.encode(${fields.map(({ name }) => `args.${name}`).join(', ')});
}
        `
}

/** Rewrites the creations in one contract of a test or script. */
export class ContractRewriter {
  readonly edits: Edit[] = []
  /** The contracts whose constructor arguments have to be encoded. */
  readonly encoded = new Set<Declared>()
  /** The names by which it asks cheatcodes for contracts. */
  readonly paths = new Set<string>()
  /** The types that a `try new` with a `returns` clause creates. */
  private readonly attemptedTypes: string[] = []
  private readonly contract: Declared
  private readonly vm: string

  constructor(
    contract: Declared,
    linkable: ReadonlyMap<number | undefined, Declared>,
    sparesModifiers = false,
  ) {
    this.contract = contract
    this.vm = `VmContractHelper${contract.number}(${VM_ADDRESS})`
    for (const site of sitesIn(contract.node, sparesModifiers)) {
      const target = linkable.get(site.target)
      if (target && !dependsOnOrder(site, contract.node)) this.replace(site, target)
    }
    const closingBrace = rangeOf(contract.node).end - 1
    for (const type of this.attemptedTypes) {
      const name = converterName(type, contract)
      const body = `{ return ${type}(payable(addr)); }`
      this.insert(
        closingBrace,
        `function ${name}(address addr) public pure returns (${type}) ${body}`,
      )
    }
  }

  /** What the edits need at the end of the file. */
  get trailer(): string {
    const { number } = this.contract
    const imports = [...this.encoded]
      .sort((left, right) => left.number - right.number)
      .map(
        (one) =>
          `import {DeployHelper${one.number}, encodeArgs${one.number}} from "${encoderPath(one)}";`,
      )
    const attempts =
      this.attemptedTypes.length > 0 ? deployOverloads('address', 'tryDeployCode') : ''
    const typed = this.attemptedTypes.map(
      (type, index) =>
        `\ninterface VmContractHelper${number}_${index} {\n${deployOverloads(type)}}`,
    )
    return `
${imports.join('\n')}

interface VmContractHelper${number} {
${deployOverloads('address')}${attempts}    function getCode(string memory _artifact) external view returns (bytes memory);
}${typed.join('')}`
  }

  private insert(offset: number, text: string): void {
    this.edits.push({ start: offset, end: offset, text })
  }

  private replace(site: Site, target: Declared): void {
    const path = `${target.source}:${target.node.name}`
    this.paths.add(path)
    const artifact = stringLiteral(path)
    const whole = rangeOf(site.node)
    if (site.kind === 'creationCode') {
      this.edits.push({ ...whole, text: `${this.vm}.getCode(${artifact})` })
      return
    }
    const { names = [], options = [] } = site.callee
    const given = options.map(
      (option, index) => `, _${names[index]}: ${textOf(option, this.contract.text)}`,
    )
    if (names[0] === 'salt') given.reverse()
    const [before, after] = this.surroundings(site.typeName, site.attempt)
    const opening = `${before}({_artifact: ${artifact}${given.join('')}`
    if (constructorParameters(target).length === 0) {
      this.edits.push({ ...whole, text: `${opening}})${after}` })
      return
    }
    this.encoded.add(target)
    const encoding = `encodeArgs${target.number}(DeployHelper${target.number}.FoundryPpConstructorArgs`
    this.edits.push({ ...rangeOf(site.callee), text: `${opening}, _args: ${encoding}` })
    this.insert(whole.end, `)})${after}`)
  }

  /** What goes around the arguments of `deployCode` to make it an expression of the contract's type. */
  private surroundings(typeName: Node, attempt: Node | undefined): [string, string] {
    const type = textOf(typeName, this.contract.text)
    if (!attempt) return [`${type}(payable(${this.vm}.deployCode`, '))']
    if (!attempt.clauses?.[0]?.parameters) return [`${this.vm}.deployCode`, '']
    if (!this.attemptedTypes.includes(type)) this.attemptedTypes.push(type)
    // As in forge, a second call converts the address. The cheatcode makes it fail for the constructor.
    if (canCallItself(this.contract.node, attempt)) {
      return [`this.${converterName(type, this.contract)}(${this.vm}.tryDeployCode`, ')']
    }
    const index = this.attemptedTypes.indexOf(type)
    return [`VmContractHelper${this.contract.number}_${index}(${VM_ADDRESS}).deployCode`, '']
  }
}
