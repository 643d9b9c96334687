import {
  CHEATS_ADDRESS,
  CONSOLE_ADDRESS,
  DEFAULT_CREATE2_DEPLOYER,
  type Dispatcher,
  random as randomCheatcodes,
  VM_ADDRESS,
} from '#cheatcodes'
import type { Build, Contract, FuzzConfig, InvariantConfig } from '#compiler'
import type { Address, Chain, Subscription } from '#evm'
import { Dictionary } from './dictionary.ts'
import { Generator } from './generator.ts'
import { comparingAssertions } from './guidance/assertions.ts'
import type { Extent } from './guidance/attention.ts'
import { Guide } from './guidance/guide.ts'
import type { Point } from './guidance/point.ts'
import { Solver } from './guidance/solver.ts'
import { Harvester } from './harvester.ts'
import type { Knob } from './knobs.ts'
import { stringLiterals } from './literals.ts'
import { Random } from './random.ts'

/** Accounts that belong to the test environment, and that no user could be. */
export const SYSTEM_ADDRESSES: readonly Address[] = [
  VM_ADDRESS,
  CHEATS_ADDRESS,
  CONSOLE_ADDRESS,
  DEFAULT_CREATE2_DEPLOYER,
]

const HALF_ADDRESS_BITS = 80n

/** What deployment and `setUp` have shown that fuzzers need. */
export interface SetUpFindings {
  /** Those that were created or called, each with its init code if it was created. */
  contracts: ReadonlyMap<Address, Uint8Array | undefined>
  /** The keys that mappings were given, which storage itself does not hold. */
  mappingKeys: ReadonlySet<bigint>
}

/** The function that is fuzzed, and the chain that it is on. */
export interface Subject {
  chain: Chain
  cheats: Dispatcher
  build: Build
  contract: Contract
  signature: string
  address: Address
  sender: Address
  findings: SetUpFindings
  seed: bigint
  /** Which of a long campaign's parts this is, from 0. */
  partIndex: number
  isGuided: boolean
}

export interface FuzzerOptions {
  settings: FuzzConfig | InvariantConfig
  /** Whether contracts are kept out of arguments. Libraries and the environment always are. */
  avoidsContracts: boolean
  isSender?: (address: bigint) => boolean
}

function extentOf(settings: FuzzConfig | InvariantConfig): Extent {
  const hasState = 'depth' in settings
  const runs = hasState ? settings.runs * settings.depth : settings.runs
  return { runs: settings.timeout === undefined ? runs : Infinity, hasState }
}

/** What one campaign draws its inputs from. It depends only on the seed, the test and the part. */
export class Fuzzer {
  readonly random: Random
  readonly dictionary: Dictionary
  readonly generator: Generator
  readonly harvester: Harvester
  /** Undefined if guidance is off, or if the engine has no feedback to give. */
  readonly guide: Guide | undefined
  private readonly subject: Subject
  private readonly options: FuzzerOptions
  private readonly harvesting: Subscription
  private readonly reserved: Set<bigint>
  private isClosed = false

  constructor(subject: Subject, options: FuzzerOptions) {
    const { chain, cheats, build, contract, signature, findings, seed, partIndex } = subject
    const { settings, avoidsContracts } = options
    this.subject = subject
    this.options = options
    this.random = new Random(seed, `${contract.id} ${signature} ${partIndex}`)
    const avoided = avoidsContracts
      ? [...findings.contracts.keys(), subject.sender]
      : build.libraries.map(({ address }) => address)
    this.reserved = new Set([...SYSTEM_ADDRESSES, ...avoided].map(BigInt))

    this.dictionary = new Dictionary(settings)
    if (settings.includePushBytes) this.dictionary.addCode(chain.world.code(subject.address))
    if (settings.includeStorage)
      for (const key of findings.mappingKeys) this.dictionary.addStored(key)
    this.harvester = new Harvester(this.dictionary, chain.world, settings)
    this.harvesting = chain.inspectors.watch(this.harvester)
    this.harvesting.setActive(false)

    let literals: Uint8Array[] | undefined
    this.generator = new Generator({
      random: this.random,
      dictionary: this.dictionary,
      dictionaryWeight: settings.dictionaryWeight,
      literals: () =>
        (literals ??= stringLiterals(build, contract.source).slice(
          0,
          settings.maxFuzzDictionaryLiterals,
        )),
      isReserved: (value) => this.isReserved(value),
    })

    const feedback = subject.isGuided ? chain.feedback : undefined
    feedback?.start(comparingAssertions())
    const solver = new Solver(this.generator, (knob, value, from) => this.admits(knob, value, from))
    this.guide = feedback && new Guide(feedback, solver, this.random, extentOf(settings))

    // Each run seeds the random cheatcodes anew, even if `setUp` has drawn from them.
    cheats.update(randomCheatcodes, (state) => {
      state.stream = undefined
    })
  }

  /** Watching is slow, so only some runs add to the dictionary. */
  set isHarvesting(isOn: boolean) {
    this.harvesting.setActive(isOn)
  }

  /** The seed of the random cheatcodes in one run. */
  cheatSeed(run: number): bigint {
    return BigInt.asUintN(256, this.subject.seed + BigInt(this.subject.partIndex * 2 ** 32 + run))
  }

  /** Whether it could draw the address without anyone's help. */
  isInTheOpen(address: bigint): boolean {
    return address >> HALF_ADDRESS_BITS === 0n || this.dictionary.isConstant(address)
  }

  /** Takes its hooks off the chain. */
  close(): void {
    if (this.isClosed) return
    this.isClosed = true
    this.harvesting.remove()
    if (this.guide) this.subject.chain.feedback?.endTrace()
  }

  private isReserved(value: bigint): boolean {
    if (this.reserved.has(value)) return true
    return this.options.avoidsContracts && this.harvester.created.has(value)
  }

  /**
   * Tests assume, rightly, that nobody can guess an address that comes from a key, a signature or
   * a deployment. So an address must be one that is in the open, or one made by arithmetic.
   */
  private admits(
    { shape, value: old }: Knob & { kind: 'scalar' },
    value: bigint,
    from: Point,
  ): boolean {
    if (this.isReserved(value)) return false
    if (shape.role === 'number' || shape.role === 'bytes') return true
    if (shape.role === 'sender' && !this.options.isSender?.(value)) return false
    const isArithmetic =
      value >> HALF_ADDRESS_BITS === 0n ||
      value >> HALF_ADDRESS_BITS === old >> HALF_ADDRESS_BITS ||
      BigInt.asUintN(Number(HALF_ADDRESS_BITS), value ^ old) === 0n
    return (
      isArithmetic ||
      from.knobs.some((knob) => knob.value === value) ||
      this.generator.actors.includes(value) ||
      this.dictionary.isConstant(value)
    )
  }
}
