import type { AbiFunction } from 'abitype'
import { type AbiField, canonicalSignature, parseAbiFields } from '#cheatcodes'
import type { Build, Contract } from '#compiler'
import type { Hex } from '#evm'
import type { Method } from '#fuzz'
import type { Declarations } from './declarations.ts'

/** Why a campaign cannot start, in forge's words. */
export class SetUpError extends Error {}

export function methodsOf(build: Build, contract: Contract): Method[] {
  return build.details(contract).abi.flatMap((abi) => {
    if (abi.type !== 'function') return []
    const inputs = tryParse(abi.inputs)
    const signature = inputs && canonicalSignature(abi.name, inputs)
    const selector = signature && contract.selectors[signature]
    return selector
      ? { signature, selector, inputs, outputs: tryParse(abi.outputs) ?? [], abi }
      : []
  })
}

/** A library's ABI names enums and contracts by their own types. No transaction calls those. */
function tryParse(parameters: AbiFunction['inputs']): AbiField[] | undefined {
  try {
    return parseAbiFields(parameters)
  } catch (error) {
    if (!(error instanceof TypeError)) throw error
    return undefined
  }
}

export function changesState({ abi }: Method): boolean {
  return abi.stateMutability !== 'view' && abi.stateMutability !== 'pure'
}

export function methodWith(methods: readonly Method[], selector: Hex, owner: string): Method {
  const method = methods.find((each) => each.selector === selector)
  if (!method) throw new SetUpError(`${owner} does not have the selector ${selector}`)
  return method
}

export function contractsNamed(build: Build, name: string): Contract[] {
  return build.contracts.filter(({ id }) => id === name || id.endsWith(`:${name}`))
}

function findArtifact(build: Build, name: string): Contract {
  const [contract, ...others] = contractsNamed(build, name)
  if (!contract) {
    throw new SetUpError(
      `${name} not found in the project. Allowed format: \`contract_name\` or \`contract_path:contract_name\`.`,
    )
  }
  if (others.length > 0) throw new SetUpError(`${name} has more than one implementation.`)
  return contract
}

/** The filters by artifact. `targetArtifactSelectors` outranks exclusion, which outranks the rest. */
export class ArtifactFilter {
  private readonly build: Build
  /** With the selectors to call. None stands for all. */
  private readonly targeted = new Map<string, Hex[]>()
  private readonly excluded: Set<string>

  constructor(build: Build, declarations: Declarations) {
    this.build = build
    for (const [name, selectors] of declarations.targetArtifactSelectors) {
      const contract = findArtifact(build, name)
      for (const selector of selectors) methodWith(methodsOf(build, contract), selector, name)
      this.targeted.set(contract.id, [...this.selectorsOf(contract), ...selectors])
    }
    this.excluded = new Set(
      declarations.excludeArtifacts.map((name) => findArtifact(build, name).id),
    )
    for (const name of declarations.targetArtifacts) {
      const contract = findArtifact(build, name)
      if (!this.isExcluded(contract)) this.targeted.set(contract.id, this.selectorsOf(contract))
    }
  }

  accepts(contract: Contract): boolean {
    return (
      (this.targeted.size === 0 || this.targeted.has(contract.id)) && !this.isExcluded(contract)
    )
  }

  selectorsOf({ id }: Contract): Hex[] {
    return this.targeted.get(id) ?? []
  }

  private isExcluded(contract: Contract): boolean {
    return this.excluded.has(contract.id) || !methodsOf(this.build, contract).some(changesState)
  }
}
