import { storageCallbacks } from '#cheatcodes'
import type { Contract } from '#compiler'
import { type Address, checksumAddress, type Hex } from '#evm'
import type { Method, Target } from '#fuzz'
import { isCalledByRunner } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'
import {
  ArtifactFilter,
  changesState,
  contractsNamed,
  methodsOf,
  methodWith,
  SetUpError,
} from './artifacts.ts'
import type { Declarations } from './declarations.ts'
import { Identifier } from './identifier.ts'

/** What is chosen of the contract at one address. */
interface Choice {
  available: Omit<Target, 'address'>[]
  targeted: Hex[]
  excluded: Hex[]
}

function isReserved({ abi: { name } }: Method): boolean {
  return isCalledByRunner(name) || name === 'beforeTestSetup'
}

/** Exclusions apply only where nothing is targeted. A selector listed twice is called twice as often. */
function targetsOf(address: Address, { available, targeted, excluded }: Choice): Target[] {
  const chosen =
    targeted.length > 0
      ? targeted.flatMap(
          (selector) => available.find(({ method }) => method.selector === selector) ?? [],
        )
      : available.filter(
          ({ method }) => changesState(method) && !excluded.includes(method.selector),
        )
  return chosen.map((each) => ({ ...each, address }))
}

/** Applies a suite's declarations by forge's rules. Throws a SetUpError. */
export class TargetSelection {
  /** The targets after `setUp`, by address. */
  readonly initial: Target[]
  /** Whether contracts that a sequence comes upon become targets too. */
  readonly isOpen: boolean
  private readonly context: TestContext
  private readonly filter: ArtifactFilter
  private readonly identifier: Identifier
  private readonly known = new Map<Address, Contract>()
  private readonly choices = new Map<Address, Choice>()

  constructor(context: TestContext, declarations: Declarations) {
    const { targetContracts, excludeContracts } = declarations
    const own = context.executor.target
    this.context = context
    this.filter = new ArtifactFilter(context.project.build, declarations)
    this.identifier = new Identifier(context)
    this.isOpen = targetContracts.length === 0

    for (const [address, initCode] of context.findings.contracts) {
      // forge knows what the set-up has created, and not what it has etched.
      if (!initCode) continue
      const contract =
        address === own ? context.contract : this.identifier.identify(address, initCode)
      if (!contract) continue
      this.known.set(address, contract)
      const isListed = targetContracts.includes(address)
      const isAccepted =
        (isListed || this.isOpen) &&
        !excludeContracts.includes(address) &&
        this.filter.accepts(contract)
      if (address === own ? isListed : isAccepted)
        this.choices.set(address, this.choiceOf([contract]))
    }
    this.addInterfaces(declarations.targetInterfaces)
    this.addSelectors(declarations)

    const sorted = [...this.choices].sort(([left], [right]) => (left < right ? -1 : 1))
    this.initial = sorted.flatMap(([address, choice]) => targetsOf(address, choice))
    if (this.initial.length === 0) throw new SetUpError('No contracts to fuzz.')
  }

  /** Whether the set-up has created it, and so settled whether it is a target. */
  knows(address: Address): boolean {
    return this.known.has(address)
  }

  /** The targets in any other contract, which a sequence has created or is the first to reach. */
  discovered(address: Address): Target[] {
    const contract = this.identifier.identify(address)
    if (!contract) return []
    const targeted = this.filter.selectorsOf(contract)
    if (targeted.length === 0 && !this.filter.accepts(contract)) return []
    return targetsOf(address, { ...this.choiceOf([contract]), targeted })
  }

  private choiceOf(contracts: readonly Contract[]): Choice {
    const { build } = this.context.project
    const available = contracts.flatMap((contract) =>
      methodsOf(build, contract).map((method) => ({ contract, method })),
    )
    return { available, targeted: [], excluded: [] }
  }

  /** An address's interfaces take the place of its own ABI. Names that match nothing are passed over. */
  private addInterfaces(interfaces: Declarations['targetInterfaces']): void {
    const { build } = this.context.project
    for (const address of new Set(interfaces.map(([each]) => each))) {
      const names = interfaces.flatMap(([each, listed]) => (each === address ? listed : []))
      const contracts = [...new Set(names)].flatMap((name) => contractsNamed(build, name)[0] ?? [])
      if (contracts.length > 0) this.choices.set(address, this.choiceOf(contracts))
    }
  }

  private addSelectors({ targetSelectors, excludeSelectors }: Declarations): void {
    for (const [address, contract] of this.known) {
      this.select(address, this.filter.selectorsOf(contract), 'targeted')
    }
    for (const [address, selectors] of targetSelectors) this.select(address, selectors, 'targeted')
    for (const [address, selectors] of excludeSelectors) this.select(address, selectors, 'excluded')
    // Nothing but a hook should call its callback, unless the suite names it.
    for (const { target, selector } of storageCallbacks(this.context.executor.cheats)) {
      const choice = this.choices.get(target)
      if (choice?.targeted.length === 0) choice.excluded.push(selector)
    }
    const own = this.choices.get(this.context.executor.target)
    const reserved = own?.available.filter(({ method }) => isReserved(method)) ?? []
    own?.excluded.push(...reserved.map(({ method }) => method.selector))
  }

  /** As in forge, naming a contract's selectors makes it a target even if they are excluded ones. */
  private select(address: Address, selectors: readonly Hex[], list: 'targeted' | 'excluded'): void {
    if (selectors.length === 0) return
    const contract = this.known.get(address)
    const choice = this.choices.get(address) ?? (contract && this.choiceOf([contract]))
    if (!choice) {
      const source = list === 'targeted' ? 'targetSelectors' : 'excludeSelectors'
      throw new SetUpError(
        `[${source}] address does not have an associated contract: ${checksumAddress(address)}`,
      )
    }
    const methods = choice.available.map(({ method }) => method)
    const owner = (choice.available[0]?.contract ?? contract)?.id ?? address
    for (const selector of selectors)
      choice[list].push(methodWith(methods, selector, owner).selector)
    this.choices.set(address, choice)
  }
}
