import { checksumAddress } from '#evm'
import type { Family } from '../define.ts'
import type { Precompile } from '../precompiles/types.ts'
import { declareInterface, declarePrecompile } from './solidity.ts'
import { capitalize, generatedFile, natSpec, spaced } from './source-text.ts'

/** `price-feed` becomes `priceFeed`. */
function identifierOf({ name }: Family): string {
  const identifier = name.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())
  if (/^[a-z_]/i.test(identifier)) return identifier
  throw new TypeError(`the family "${name}" needs a name that starts with a letter. Rename it.`)
}

/** A Solidity file with an interface, and a constant to call, for each family and precompile. */
export function generateCustomCheatcodes(
  families: readonly Family[],
  command: string,
  precompiles: readonly Precompile[] = [],
): string {
  const names = new Set<string>()
  const block = (family: Family, suffix: string, declare: (name: string) => string[]) => {
    const constant = identifierOf(family)
    if (names.has(capitalize(constant))) {
      const kinds = suffix === 'Cheats' ? 'families' : 'families or precompiles'
      throw new TypeError(`two ${kinds} are named "${constant}". Rename one.`)
    }
    names.add(capitalize(constant))
    const name = capitalize(constant) + suffix
    return [
      declare(name),
      [`${name} constant ${constant} = ${name}(${checksumAddress(family.address)});`],
    ]
  }
  const ofFamilies = families
    .filter(({ cheats }) => cheats.length > 0)
    .flatMap((family) =>
      block(family, 'Cheats', (name) => [
        natSpec(`The cheatcodes of the family "${family.name}".`),
        ...declareInterface([family], name),
      ]),
    )
  const ofPrecompiles = precompiles
    .flatMap(({ declared }) => declared ?? [])
    .flatMap((declared) =>
      block(declared.family, 'Precompile', (name) => [
        natSpec(`The precompile "${declared.family.name}".`),
        ...declarePrecompile(declared, name),
      ]),
    )
  return generatedFile(command, spaced([...ofFamilies, ...ofPrecompiles]))
}
