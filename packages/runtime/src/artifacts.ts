import type { Contract, ContractDetails } from '#compiler'
import type { Hex } from '#evm'

/** A compiled contract, interface or library. */
export interface Artifact {
  contract: Contract
  /** The link references are in `creation` and `deployed`. Their code may lead to no library. */
  details: ContractDetails
  /** With solc's placeholders where library addresses go. It is `0x` for an interface. */
  bytecode: Hex
  deployedBytecode: Hex
}

/** Each takes a name such as `Token` or `src/Token.sol:Token`, and compiles what it needs. */
export interface Artifacts {
  /** Leaves the chain as it is. */
  find(name: string): Promise<Artifact>
  /** A contract that can be deployed, linked to libraries that this puts on the chain. */
  link(name: string): Promise<ContractDetails>
}

const byRuntime = new WeakMap<object, Artifacts>()

export function offerArtifacts(runtime: object, artifacts: Artifacts): void {
  byRuntime.set(runtime, artifacts)
}

/** The contracts of a runtime's project, for the packages that build on it. */
export function artifactsOf(runtime: object): Artifacts {
  return byRuntime.get(runtime) as Artifacts
}
