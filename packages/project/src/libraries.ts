import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { DEFAULT_CREATE2_DEPLOYER, rulesOf } from '#cheatcodes'
import {
  type Build,
  type Code,
  type Config,
  type Contract,
  type ContractDetails,
  qualifiedName,
} from '#compiler'
import { type Address, create2Address, fromHex, keccak256 } from '#evm'

/** A library that the CREATE2 factory deploys, and not an account. */
export type SaltedLibrary = Build['libraries'][number] & { salt: bigint }

function linksOf({ linkReferences }: Code): string[] {
  return Object.entries(linkReferences).flatMap(([source, libraries]) =>
    Object.keys(libraries).map((name) => `${source}:${name}`),
  )
}

/** The code with other addresses for its libraries, which it names as `source:Name`. */
export function relink(code: Code, addressOf: (library: string) => Address): Code {
  const bytes = code.bytes.slice()
  for (const [source, libraries] of Object.entries(code.linkReferences)) {
    for (const [name, places] of Object.entries(libraries)) {
      const address = fromHex(addressOf(`${source}:${name}`))
      for (const { start } of places) bytes.set(address, start)
    }
  }
  return { ...code, bytes }
}

/** The addresses of the libraries that a contract links, and of those that these link. */
export function linkedLibraries(build: Build, contract: Contract): Address[] {
  const byName = new Map(build.libraries.map((one) => [qualifiedName(one.contract), one]))
  const linkedBy = (linker: Contract): Build['libraries'] =>
    linksOf(build.details(linker).creation).flatMap((name) => byName.get(name) ?? [])
  const linked = new Set(linkedBy(contract))
  for (const library of linked) for (const next of linkedBy(library.contract)) linked.add(next)
  return [...linked].map(({ address }) => address)
}

/** The addresses that `libraries` gives under another path to the same file, which solc cannot match. */
function pinnedThroughLinks({ libraries }: Build, config: Config): Map<string, Address> {
  const realName = (path = '', name = ''): string => {
    const file = resolve(config.root, path.trim())
    return `${existsSync(file) ? realpathSync(file) : file}:${name.trim()}`
  }
  const pinned = new Map<string, Address>()
  for (const [path, name, address = ''] of config.libraries.map((entry) => entry.split(':'))) {
    for (const { contract } of libraries) {
      if (realName(contract.source, contract.name) !== realName(path, name)) continue
      pinned.set(qualifiedName(contract), address.trim().toLowerCase() as Address)
    }
  }
  return pinned
}

/**
 * Adds to `addresses` those that it lacks. Each library comes after those that it links. Undefined
 * if they link each other, as no hash allows.
 */
function saltLibraries(
  build: Build,
  salt: bigint,
  addresses: Map<string, Address>,
): SaltedLibrary[] | undefined {
  const placed: SaltedLibrary[] = []
  const pending = build.libraries
    .map(({ contract }) => contract)
    .filter((contract) => !addresses.has(qualifiedName(contract)))
  const isReady = (contract: Contract): boolean =>
    linksOf(build.details(contract).creation).every((name) => addresses.has(name))
  while (pending.length > 0) {
    const [contract] = pending.some(isReady) ? pending.splice(pending.findIndex(isReady), 1) : []
    if (!contract) return undefined
    const { creation } = build.details(contract)
    const { bytes } = relink(creation, (name) => addresses.get(name) as Address)
    const address = create2Address(DEFAULT_CREATE2_DEPLOYER, salt, keccak256(bytes))
    addresses.set(qualifiedName(contract), address)
    placed.push({ contract, address, salt })
  }
  return placed
}

/** The build with its libraries where the project's version of forge puts them for tests. */
export function placeLibraries(build: Build, config: Config): Build {
  const usesFactory =
    rulesOf(config.forge).deploysLibrariesByCreate2 &&
    config.create2Deployer === DEFAULT_CREATE2_DEPLOYER
  if (!usesFactory || build.libraries.length === 0) return build
  const addresses = pinnedThroughLinks(build, config)
  const libraries = saltLibraries(build, BigInt(config.create2LibrarySalt), addresses)
  if (!libraries) return build
  const addressOf = (name: string): Address => addresses.get(name) as Address
  const relinked = new Map<ContractDetails, ContractDetails>()
  return {
    ...build,
    libraries,
    details(contract) {
      const details = build.details(contract)
      const known = relinked.get(details) ?? {
        ...details,
        creation: relink(details.creation, addressOf),
        deployed: relink(details.deployed, addressOf),
      }
      relinked.set(details, known)
      return known
    },
  }
}
