import { resolve } from 'node:path'
import { type Artifact, type CheatSettings, rulesOf } from '#cheatcodes'
import {
  type Build,
  type Config,
  type Contract,
  findPhrases,
  findStructs,
  isInside,
  remap,
  resolveRemappings,
} from '#compiler'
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
    linkedPaths: contract.linkedPaths,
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
export function buildSettings(
  build: Build,
): Pick<CheatSettings, 'structs' | 'sourcePhrases' | 'events' | 'artifacts'> {
  let artifacts: Artifact[] | undefined
  return {
    structs: () => build.sources.flatMap((source) => findStructs(build.sourceText(source))),
    sourcePhrases: (text) => [
      ...new Set(build.sources.flatMap((source) => findPhrases(build.sourceText(source), text))),
    ],
    events: () => build.errorsAndEvents().events,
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
  let remappings: ReturnType<typeof resolveRemappings> | undefined
  return {
    rules: rulesOf(config.forge),
    root: config.root,
    outDirectory: config.out,
    standInForOut: build?.descriptor.standInForOut,
    broadcastDirectory: config.broadcast,
    remap(importer, path) {
      const { scopesRemappings } = build?.descriptor ?? config
      remappings ??= resolveRemappings({ ...config, scopesRemappings })
      return remap(remappings, importer, path)
    },
    isLinked: (source) =>
      config.dynamicTestLinking === true &&
      build?.sources.includes(source) === true &&
      isInside(config.src, resolve(config.root, source)),
    bindingsPath: config.bindJson.out,
    ...(build && buildSettings(build)),
    eventSignature: cachedEventSignature,
    environmentVariables: shared ? new SharedVariables(variables, shared) : new Map(variables),
    isolatesCalls: config.isolate === true,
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
