import type { Artifact, CheatSettings } from '#cheatcodes'
import { type Build, type Config, type Contract, findStructs } from '#compiler'
import { type Address, toHex } from '#evm'
import { SharedVariables } from './shared-variables.ts'
import { cachedEventSignature } from './signature-cache.ts'

export function artifactOf(build: Build, contract: Contract): Artifact {
  return {
    name: contract.name,
    sourcePath: contract.source,
    compilerVersion: contract.version,
    compilerProfile: contract.profile,
    artifactPath: contract.artifactPath,
    get creationCode() {
      return toHex(build.details(contract).creation.bytes)
    },
    get deployedCode() {
      return toHex(build.details(contract).deployed.bytes)
    },
    get immutableRanges() {
      return Object.values(build.details(contract).deployed.immutableReferences).flat()
    },
    get abi() {
      return build.details(contract).abi
    },
    get storageLayout() {
      return build.details(contract).output.storageLayout
    },
  }
}

/** What cheatcodes know of the compiled code. Most runs need no artifact, so they are read late. */
export function buildSettings(build: Build): Pick<CheatSettings, 'structs' | 'artifacts'> {
  let artifacts: Artifact[] | undefined
  return {
    structs: () => build.sources.flatMap((source) => findStructs(build.sourceText(source))),
    artifacts: () => (artifacts ??= build.contracts.map((contract) => artifactOf(build, contract))),
  }
}

/** The settings that hold for a whole run. */
export function projectSettings(
  config: Config,
  build?: Build,
  shared?: SharedArrayBuffer,
): Partial<CheatSettings> {
  const variables = Object.entries({ ...config.dotenv, ...(process.env as Record<string, string>) })
  return {
    root: config.root,
    outDirectory: config.out,
    standInForOut: build?.descriptor.standInForOut,
    broadcastDirectory: config.broadcast,
    bindingsPath: config.bindJson.out,
    ...(build && buildSettings(build)),
    eventSignature: cachedEventSignature,
    environmentVariables: shared ? new SharedVariables(variables, shared) : new Map(variables),
    isolatesCalls: config.isolate,
    create2Deployer: config.create2Deployer,
    // As in forge, a comment in a source cannot turn this on.
    allowsFfi: config.ffi,
  }
}

/** The settings that a `forge-config:` comment can change. */
export function testSettings(config: Config): Partial<CheatSettings> {
  const endpoints = Object.entries(config.rpcEndpoints)
  return {
    filePermissions: config.fsPermissions,
    promptTimeoutSeconds: config.promptTimeout,
    knowsArtifacts: !config.uncheckedCheatcodeArtifacts,
    allowsInternalExpectRevert: config.allowInternalExpectRevert,
    assertionsRevert: config.assertionsRevert,
    isTracing: config.verbosity >= 3,
    alwaysUsesCreate2Factory: config.alwaysUseCreate2Factory,
    sender: config.sender,
    labels: new Map(Object.entries(config.labels) as [Address, string][]),
    rpcEndpoints: new Map(endpoints.map(([alias, { url }]) => [alias, url])),
  }
}
