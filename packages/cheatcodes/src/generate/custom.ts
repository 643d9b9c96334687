import { checksumAddress } from '#evm'
import type { Family } from '../define.ts'
import { declareInterface } from './solidity.ts'
import { capitalize, generatedFile, natSpec, spaced } from './source-text.ts'

/** `price-feed` becomes `priceFeed`. */
function identifierOf({ name }: Family): string {
  const identifier = name.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())
  if (/^[a-z_]/i.test(identifier)) return identifier
  throw new TypeError(`the family "${name}" needs a name that starts with a letter. Rename it.`)
}

/** A Solidity file that has, for each of a user's families, an interface and a constant to call. */
export function generateCustomCheatcodes(families: readonly Family[], command: string): string {
  const names = new Set<string>()
  const blocks = families
    .filter(({ cheats }) => cheats.length > 0)
    .flatMap((family) => {
      const constant = identifierOf(family)
      const name = `${capitalize(constant)}Cheats`
      if (names.has(name)) throw new TypeError(`two families are named "${constant}". Rename one.`)
      names.add(name)
      return [
        [
          natSpec(`The cheatcodes of the family "${family.name}".`),
          ...declareInterface([family], name),
        ],
        [`${name} constant ${constant} = ${name}(${checksumAddress(family.address)});`],
      ]
    })
  return generatedFile(command, spaced(blocks))
}
