import { type AddressLike, resolveAddress } from 'ethers'
import { InputError } from '#evm'
import type { Artifact } from '#runtime'

/** Addresses by the name of each library, such as `Math` or `contracts/Math.sol:Math`. */
export type Libraries = Readonly<Record<string, AddressLike>>

/** The creation code, with an address in place of each placeholder. */
export async function link(artifact: Artifact, libraries: Libraries): Promise<string> {
  const { contractName, linkReferences } = artifact
  const needed = Object.entries(linkReferences).flatMap(([source, inSource]) =>
    Object.entries(inSource).map(([name, places]) => ({ name, id: `${source}:${name}`, places })),
  )
  const list = (some: typeof needed): string => some.map(({ id }) => id).join(', ') || 'none'
  const missing = new Set(needed)
  let code = artifact.bytecode
  for (const [given, library] of Object.entries(libraries)) {
    const [match, ...others] = needed.filter(({ name, id }) => given === name || given === id)
    if (!match || others.length > 0) {
      const fault = match ? 'is ambiguous among' : 'is not one of'
      throw new InputError(`${given} ${fault} the libraries of ${contractName}: ${list(needed)}`)
    }
    if (!missing.delete(match)) throw new InputError(`the library ${match.id} is given twice`)
    const digits = (await resolveAddress(library)).slice(2).toLowerCase()
    for (const { start } of match.places) {
      const at = 2 + 2 * start
      code = code.slice(0, at) + digits + code.slice(at + digits.length)
    }
  }
  if (missing.size === 0) return code
  throw new InputError(
    `${contractName} is missing links for ${list([...missing])}. Deploy each library, and give it in the option \`libraries\`.`,
  )
}
