import type { JsonFragment } from 'ethers'
import { type Config, type LinkReferences, loadConfig, openSources } from '#compiler'
import { artifactsOf, createRuntime, type Runtime } from '#runtime'

/** A compiled contract, in Hardhat's format. */
export interface Artifact {
  readonly contractName: string
  readonly sourceName: string
  readonly abi: readonly JsonFragment[]
  readonly bytecode: string
  readonly deployedBytecode: string
  readonly linkReferences: LinkReferences
  readonly deployedLinkReferences: LinkReferences
}

export async function readArtifact(runtime: object, name: string): Promise<Artifact> {
  const { contract, details, bytecode, deployedBytecode } = await artifactsOf(runtime).find(name)
  return {
    contractName: contract.name,
    sourceName: contract.source,
    abi: details.abi as readonly JsonFragment[],
    bytecode,
    deployedBytecode,
    linkReferences: details.creation.linkReferences,
    deployedLinkReferences: details.deployed.linkReferences,
  }
}

function qualifiedNames(config: Config): string[] {
  return openSources(config).flatMap(({ name, contractNames }) =>
    contractNames.map((contract) => `${name}:${contract}`),
  )
}

let reader: Promise<Runtime> | undefined

/** The contracts of the project in the working directory. A name is `Token` or `contracts/Token.sol:Token`. */
export const artifacts = {
  async readArtifact(name: string): Promise<Artifact> {
    reader ??= createRuntime()
    return readArtifact(await reader, name)
  },
  artifactExists: async (name: string): Promise<boolean> =>
    qualifiedNames(loadConfig()).some((known) => known === name || known.endsWith(`:${name}`)),
  getAllFullyQualifiedNames: async (): Promise<ReadonlySet<string>> =>
    new Set(qualifiedNames(loadConfig())),
}
