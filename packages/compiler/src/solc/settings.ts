import { compareVersions, type EvmVersion, supportedEvmVersion } from '../config/evm-version.ts'
import type { Config } from '../config/settings.ts'
import { ProjectError } from '../errors.ts'
import { formatRemapping, type Remapping, remap } from '../sources/remapping.ts'

/** Every setting that can change what solc makes, for one compiler profile. */
export interface Profile {
  name: string
  evmVersion: EvmVersion
  viaIr: boolean
  experimental?: true
  viaSsaCfg?: true
  optimizer: boolean
  optimizerRuns: number
  optimizerDetails: Config['optimizerDetails']
  bytecodeHash: Config['bytecodeHash']
  cborMetadata: boolean
  useLiteralContent: boolean
  revertStrings: Config['revertStrings']
  extraArgs: string[]
  remappings: string[]
  /** Addresses by source and library name. */
  libraries: Record<string, Record<string, string>>
}

function parseLibraries(config: Config, remappings: readonly Remapping[]): Profile['libraries'] {
  const libraries: Profile['libraries'] = {}
  for (const entry of config.libraries) {
    const [path, name, address = '', ...excess] = entry.split(':').map((part) => part.trim())
    if (!path || !name || !/^0x[\da-f]{40}$/i.test(address) || excess.length > 0) {
      throw new ProjectError(`Invalid library "${entry}". Write it as path:Name:0xaddress.`)
    }
    const source = remap(remappings, '', path.replace(/^\.\//, ''))
    libraries[source] = { ...libraries[source], [name]: address }
  }
  return libraries
}

/** The default profile, then the additional ones by name: the order in which they are tried. */
export function compilerProfiles(config: Config, remappings: readonly Remapping[]): Profile[] {
  const base: Profile = {
    name: 'default',
    evmVersion: config.evmVersion,
    viaIr: config.viaIr || config.viaSsaCfg,
    experimental: config.experimental || undefined,
    viaSsaCfg: config.viaSsaCfg || undefined,
    optimizer: config.optimizer,
    optimizerRuns: config.optimizerRuns,
    optimizerDetails: config.optimizerDetails,
    bytecodeHash: config.bytecodeHash,
    cborMetadata: config.cborMetadata,
    useLiteralContent: config.useLiteralContent,
    revertStrings: config.revertStrings,
    extraArgs: config.extraArgs,
    remappings: remappings.map(formatRemapping),
    libraries: parseLibraries(config, remappings),
  }
  const additional = config.additionalCompilerProfiles
    .toSorted((left, right) => (left.name < right.name ? -1 : 1))
    .map((changes) => ({
      ...base,
      name: changes.name,
      evmVersion: changes.evmVersion ?? base.evmVersion,
      viaIr: changes.viaIr ?? base.viaIr,
      optimizer: changes.optimizer ?? (Boolean(changes.optimizerRuns) || base.optimizer),
      optimizerRuns: changes.optimizerRuns ?? base.optimizerRuns,
      bytecodeHash: changes.bytecodeHash ?? base.bytecodeHash,
    }))
  return [base, ...additional]
}

/** The `settings` of solc's input, less those that this version would refuse. */
export function solcSettings(profile: Profile, version: string, language: string): object {
  const since = <T>(first: string, value: T): T | undefined =>
    compareVersions(version, first) >= 0 ? value : undefined
  const { optimizerDetails: details, revertStrings } = profile
  return {
    remappings: language === 'Yul' ? undefined : profile.remappings,
    optimizer: {
      enabled: profile.optimizer,
      runs: profile.optimizerRuns,
      details: details && { ...details, inliner: since('0.8.5', details.inliner) },
    },
    metadata: {
      useLiteralContent: profile.useLiteralContent,
      bytecodeHash: since('0.6.0', profile.bytecodeHash),
      appendCBOR: since('0.8.18', profile.cborMetadata),
    },
    evmVersion: supportedEvmVersion(profile.evmVersion, version),
    viaIR: since('0.7.5', profile.viaIr),
    experimental: since('0.8.35', profile.experimental),
    viaSSACFG: since('0.8.35', profile.viaSsaCfg),
    debug: revertStrings && since('0.6.3', { revertStrings }),
    libraries: profile.libraries,
  }
}
