import { RevertDecoder } from '#cheatcodes'
import {
  type Build,
  type Config,
  type Contract,
  type ContractDetails,
  compile,
  LIBRARY_DEPLOYER,
  ProjectError,
  qualifiedName,
} from '#compiler'
import { whenLoaded } from '#evm'
import { buildSettings } from '#project'
import type { LocalNode } from './local-node.ts'

function findContract({ contracts, descriptor }: Build, name: string): Contract {
  const matches = contracts.filter((one) => [one.name, one.id, qualifiedName(one)].includes(name))
  const ids = [...new Set(matches.map(qualifiedName))]
  // Of a source that several profiles built, the build for its own sake has no suffix.
  const found = matches.find((one) => one.id === qualifiedName(one)) ?? matches[0]
  if (!found) throw new ProjectError(`there is no contract named "${name}" in ${descriptor.root}`)
  if (ids.length > 1) throw new ProjectError(`"${name}" is ambiguous. Use ${ids.join(' or ')}.`)
  if (!found.hasCode) {
    throw new ProjectError(`${found.id} cannot be deployed: it is abstract or an interface`)
  }
  return found
}

/** The contracts of a project, which is compiled when the first of them is needed. */
export class Contracts {
  private readonly node: LocalNode
  private readonly config: Config
  private readonly clearCheatState: (isLastUse: boolean) => void
  private build: Build | undefined

  constructor(node: LocalNode, config: Config) {
    this.node = node
    this.config = config
    this.clearCheatState = node.dispatcher.saveState()
  }

  /** A contract's ABI and code, with the libraries that it links to in place on the chain. */
  async prepare(name: string): Promise<ContractDetails> {
    this.build ??= await this.compile()
    const details = this.build.details(findContract(this.build, name))
    const { creation, deployed } = details
    if (Object.keys({ ...creation.linkReferences, ...deployed.linkReferences }).length > 0) {
      await this.deployLibraries(this.build)
    }
    return details
  }

  private async compile(): Promise<Build> {
    const { node, config } = this
    const { build } = await compile(config)
    Object.assign(node.dispatcher.settings, buildSettings(build))
    node.decoder = new RevertDecoder(() => build.errorsAndEvents().errors)
    return build
  }

  /** The compiler has linked them at the addresses that forge gives them, by their deployer's nonce. */
  private async deployLibraries(build: Build): Promise<void> {
    const { chain, dispatcher } = this.node
    const { world } = chain
    // A pending prank or expectation is meant for the contract, and not for its libraries.
    const restoreCheatState = dispatcher.saveState()
    this.clearCheatState(false)
    try {
      for (const [nonce, { contract, address }] of build.libraries.entries()) {
        if ((await whenLoaded(() => world.code(address))).length > 0) continue
        await whenLoaded(() => world.setNonce(LIBRARY_DEPLOYER, BigInt(nonce)))
        const data = build.details(contract).creation.bytes
        const { gasLimit } = world.block
        const result = await chain.transact({ caller: LIBRARY_DEPLOYER, data, gasLimit })
        if (result.status === 'success') continue
        throw new Error(`cannot deploy the library ${contract.id}: ${this.node.describe(result)}`)
      }
    } finally {
      restoreCheatState(false)
    }
  }
}
