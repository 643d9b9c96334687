import { accessSync } from 'node:fs'
import { relative } from 'node:path'
import { fromHex, type Hex } from '#evm'
import { VM_ADDRESS } from '../../../addresses.ts'
import { CheatError } from '../../../cheat-error.ts'
import { defineCheatcodes } from '../../../define.ts'
import { tryDecode, UNDECODABLE } from '../../../format/decoding.ts'
import { quote } from '../../../format/values.ts'
import type { CheatSettings } from '../../../settings.ts'
import { attempt, readText } from '../../data/file-io.ts'
import { allowedPath } from '../../data/permissions.ts'
import { hashText, parseStructs, primaryOf, StructHasher, withWholeWords } from './hashing.ts'
import { hashTypedData } from './typed-data.ts'

/** A line of the file that `forge bind-json` writes. */
const BINDING = /^[ \t]*string constant schema_([^=\s]+) *= *"(.*)";[ \t]*$/gm

function readBinding(settings: CheatSettings, path: string, name: string): string {
  const file = allowedPath(settings, path, 'read')
  attempt(`failed to read from ${quote(file)}`, () => accessSync(file))
  const text = readText(file, { keepsMark: false })
  const bindings = new Map(Array.from(text.matchAll(BINDING), ([, key, value]) => [key, value]))
  const definition = bindings.get(name)
  if (definition !== undefined) return definition
  const names = [...bindings.keys()].map((key) => ` - ${key}\n`).join('')
  const choices = names && `\nAvailable bindings:\n${names}`
  throw new CheatError(`'${name}' not found in '${relative(settings.root, file)}'.${choices}`)
}

function boundStruct(settings: CheatSettings, path: string, name: string): StructHasher {
  return new StructHasher(parseStructs(readBinding(settings, path, name)), name)
}

function findStruct(settings: CheatSettings, nameOrDefinition: string): StructHasher {
  if (!nameOrDefinition.includes('(')) {
    return boundStruct(settings, settings.bindingsPath, nameOrDefinition)
  }
  const structs = parseStructs(nameOrDefinition)
  return new StructHasher(structs, primaryOf(structs))
}

function hashEncoded(hasher: StructHasher, data: Hex): Uint8Array {
  const type = withWholeWords(hasher.type)
  const [value] = tryDecode([{ name: '', type }], fromHex(data)) ?? []
  if (value !== undefined) return hasher.hash(type, value)
  const [name] = hasher.definition.split('(')
  throw new CheatError(
    `Failed to ABI decode using resolved_sol_type directly for '${name}': ${UNDECODABLE}.`,
  )
}

export const eip712 = defineCheatcodes({
  name: 'eip712',
  address: VM_ADDRESS,
  isExternal: true,
  cheats: (cheat) => [
    cheat(
      'eip712HashType(string typeNameOrDefinition) pure returns (bytes32 typeHash)',
      'Hashes a definition such as `"Pair(uint8 a,uint8 b)"`, or one that `forge bind-json` wrote.',
      ({ settings }, [type]) => hashText(findStruct(settings, type).definition),
    ),
    cheat(
      'eip712HashType(string bindingsPath, string typeName) pure returns (bytes32 typeHash)',
      'Hashes a definition from a file that `forge bind-json` wrote.',
      ({ settings }, [path, name]) => hashText(boundStruct(settings, path, name).definition),
    ),
    cheat(
      'eip712HashStruct(string typeNameOrDefinition, bytes abiEncodedData) pure returns (bytes32 typeHash)',
      'Hashes an ABI-encoded struct. The type is given as for `eip712HashType`.',
      ({ settings }, [type, data]) => hashEncoded(findStruct(settings, type), data),
    ),
    cheat(
      'eip712HashStruct(string bindingsPath, string typeName, bytes abiEncodedData) pure returns (bytes32 typeHash)',
      'Hashes an ABI-encoded struct. The type is given as for `eip712HashType`.',
      ({ settings }, [path, name, data]) => hashEncoded(boundStruct(settings, path, name), data),
    ),
    cheat(
      'eip712HashTypedData(string jsonData) pure returns (bytes32 digest)',
      'Gives the digest to sign for the JSON of `eth_signTypedData_v4`.',
      (_, [json]) => hashTypedData(json),
    ),
  ],
})
