import { readConfig } from '../config/load.ts'
import type { Config } from '../config/settings.ts'
import { ProjectError } from '../errors.ts'
import { type Entry, fromRoot } from '../files.ts'
import { detectPackages } from './detect-remappings.ts'
import { parseRemapping, type Remapping, slashed } from './remapping.ts'

export type Lister = (folder: string) => Entry[]

/** Names that a package would take from the project's own folders. */
const AMBIGUOUS = new Set(['lib', 'src', 'contracts'])

/** The settings of a dependency that is a Foundry project. forge passes over one that it cannot read. */
export function readDependency(root: string, { profile, evmVersion }: Config): Config | undefined {
  try {
    // With a hardfork given, a program that the dependency names as `solc` is not run.
    const config = readConfig(root, profile, {}, { overrides: { evmVersion } })
    for (const text of config.remappings) parseRemapping(text, root)
    return config
  } catch (error) {
    if (error instanceof ProjectError) return undefined
    throw error
  }
}

/** With `isScoped`, only the packages inside other packages, each in the context of its owner. */
export function detectedRemappings(
  { root, libs }: Config,
  list: Lister,
  isScoped = false,
): Remapping[] {
  return libs
    .flatMap((library) =>
      detectPackages(`${slashed(root)}/${fromRoot(root, library)}`, list, isScoped),
    )
    .filter(({ prefix }) => !AMBIGUOUS.has(prefix.slice(0, -1)))
}
