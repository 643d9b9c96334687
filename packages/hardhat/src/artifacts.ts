import { loadConfig, openSources } from '#compiler'
import { type Artifact, type Started, startInDialect } from '#runtime'

function qualifiedNames(): string[] {
  return openSources(loadConfig()).flatMap(({ name, contractNames }) =>
    contractNames.map((contract) => `${name}:${contract}`),
  )
}

let reader: Promise<Started> | undefined

/** The contracts of the project in the working directory. A name is `Token` or `contracts/Token.sol:Token`. */
export const artifacts = {
  async readArtifact(name: string): Promise<Artifact> {
    reader ??= startInDialect({}, {})
    return (await reader).findArtifact(name)
  },
  artifactExists: async (name: string): Promise<boolean> =>
    qualifiedNames().some((known) => known === name || known.endsWith(`:${name}`)),
  getAllFullyQualifiedNames: async (): Promise<ReadonlySet<string>> => new Set(qualifiedNames()),
}
