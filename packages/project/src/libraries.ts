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

function libraryNamed({ libraries }: Build, name: string): Build['libraries'][number] {
  return libraries.find(({ contract }) => qualifiedName(contract) === name) as Build['libraries'][0]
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
  const names = new Set(linksOf(build.details(contract).creation))
  for (const name of names) {
    for (const link of linksOf(build.details(libraryNamed(build, name).contract).creation)) {
      names.add(link)
    }
  }
  return [...names].map((name) => libraryNamed(build, name).address)
}

/** Each comes after those that it links. Undefined if they link each other, as no hash allows. */
function saltLibraries(build: Build, salt: bigint): Map<string, SaltedLibrary> | undefined {
  const placed = new Map<string, SaltedLibrary>()
  const pending = build.libraries.map(({ contract }) => contract)
  const isReady = (contract: Contract): boolean =>
    linksOf(build.details(contract).creation).every((name) => placed.has(name))
  while (pending.length > 0) {
    const [contract] = pending.some(isReady) ? pending.splice(pending.findIndex(isReady), 1) : []
    if (!contract) return undefined
    const { creation } = build.details(contract)
    const { bytes } = relink(creation, (name) => placed.get(name)?.address as Address)
    const address = create2Address(DEFAULT_CREATE2_DEPLOYER, salt, keccak256(bytes))
    placed.set(qualifiedName(contract), { contract, address, salt })
  }
  return placed
}

/** The build with its libraries where the project's version of forge puts them for tests. */
export function placeLibraries(build: Build, config: Config): Build {
  const usesFactory =
    rulesOf(config.forge).deploysLibrariesByCreate2 &&
    config.create2Deployer === DEFAULT_CREATE2_DEPLOYER
  const placed = usesFactory && saltLibraries(build, BigInt(config.create2LibrarySalt))
  if (!placed || placed.size === 0) return build
  const addressOf = (name: string): Address => placed.get(name)?.address as Address
  const relinked = new Map<ContractDetails, ContractDetails>()
  return {
    ...build,
    libraries: [...placed.values()],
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
