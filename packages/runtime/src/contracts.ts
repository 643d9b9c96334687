import { normalize, sep } from 'node:path'
import type { JsonFragment } from 'ethers'
import { RevertDecoder } from '#cheatcodes'
import {
  type Build,
  type Config,
  type Contract,
  type ContractDetails,
  findStructs,
  joinBuilds,
  type LinkReferences,
  openSources,
  ProjectError,
  type ProjectSource,
  readText,
} from '#compiler'
import { buildSettings } from '#project'
import { Libraries, unlinkedCode } from './libraries.ts'
import type { LocalNode } from './local-node.ts'
import { untimed } from './untimed.ts'

/** A compiled contract, interface or library, in Hardhat's format. */
export interface Artifact {
  readonly contractName: string
  readonly sourceName: string
  readonly abi: readonly JsonFragment[]
  /** With solc's placeholders where library addresses go. It is `0x` for an interface. */
  readonly bytecode: string
  readonly deployedBytecode: string
  readonly linkReferences: LinkReferences
  readonly deployedLinkReferences: LinkReferences
}

/** The contracts of a project. A file is compiled when the first of its contracts is needed. */
export class Contracts {
  /** All that has been compiled so far. */
  private build: Build | undefined
  private readonly node: LocalNode
  private readonly config: Config
  private readonly libraries: Libraries
  private readonly builds = new Map<ProjectSource, Build>()
  private opened: ProjectSource[] | undefined

  constructor(node: LocalNode, config: Config) {
    this.node = node
    this.config = config
    this.libraries = new Libraries(node)
    const { settings } = node.dispatcher
    settings.structs = () => this.sources.flatMap(({ path }) => findStructs(readText(path)))
    settings.refreshArtifact = ({ file, name }) => {
      const stale = this.sources.filter(
        (one) =>
          !this.builds.has(one) &&
          (file === undefined || (sep + one.path).endsWith(normalize(sep + file))) &&
          (name === undefined || one.contractNames.includes(name)),
      )
      return stale.length > 0 ? Promise.all(stale.map((one) => this.compile(one))) : undefined
    }
  }

  async find(name: string): Promise<Artifact> {
    const [build, contract] = await this.locate(name)
    const details = build.details(contract)
    return {
      contractName: contract.name,
      sourceName: contract.source,
      abi: details.abi as readonly JsonFragment[],
      bytecode: unlinkedCode(details, 'bytecode'),
      deployedBytecode: unlinkedCode(details, 'deployedBytecode'),
      linkReferences: details.creation.linkReferences,
      deployedLinkReferences: details.deployed.linkReferences,
    }
  }

  /** A contract's ABI and code, with the libraries that it links to in place on the chain. */
  async prepare(name: string): Promise<ContractDetails> {
    const [build, contract] = await this.locate(name)
    if (contract.hasCode) return this.libraries.link(build, contract)
    throw new ProjectError(`${contract.id} cannot be deployed: it is abstract or an interface`)
  }

  private get sources(): ProjectSource[] {
    this.opened ??= openSources(this.config)
    return this.opened
  }

  private async locate(given: string): Promise<[Build, Contract]> {
    const name = String(given).replace(/.*:/, '')
    const idIn = (source: ProjectSource): string => `${source.name}:${name}`
    const matches = this.sources.filter(
      (one) => one.contractNames.includes(name) && [name, idIn(one)].includes(given),
    )
    if (matches.length > 1) {
      throw new ProjectError(`"${name}" is ambiguous. Use ${matches.map(idIn).join(' or ')}.`)
    }
    const [source] = matches
    const build = source && (this.builds.get(source) ?? (await this.compile(source)))
    const contract = source && build?.contracts.find(({ id }) => id === idIn(source))
    if (build && contract) return [build, contract]
    throw new ProjectError(`there is no contract named "${given}" in ${this.config.root}`)
  }

  private async compile(source: ProjectSource): Promise<Build> {
    const build = await untimed(source.compile)
    // A chain that follows the wall clock must not be later after a cold build than after a cached one.
    this.node.next.follow(true)
    const whole = this.build ? joinBuilds(this.build, build) : build
    this.builds.set(source, build)
    this.build = whole
    this.node.explainer.learn({ own: whole })
    this.node.dispatcher.settings.artifacts = buildSettings(whole).artifacts
    this.node.decoder = new RevertDecoder(() => whole.errorsAndEvents().errors)
    return build
  }
}
