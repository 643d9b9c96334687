import { fromHex, type Hex } from '#evm'
import { parseAbiType } from '../../abi/types.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { tryDecode, UNDECODABLE } from '../../format/decoding.ts'
import type { CheatSettings } from '../../settings.ts'
import { parseJsonObject } from './documents/json-parser.ts'
import { formatJson, type JsonValue } from './documents/json-value.ts'
import { resolveType } from './documents/type-description.ts'
import { toJson } from './documents/typed-values.ts'
import { compareText } from './rust-text.ts'
import { SCALAR_TYPES } from './scalar-types.ts'

interface Member {
  readonly key: string
  /** Such as `"fee":3000`. Every call returns the whole object, so each member is written once. */
  readonly text: string
}

/** The members of each object under construction, in the order of their keys. */
type Objects = Map<string, Member[]>

function toMember(key: string, value: JsonValue): Member {
  return Object.freeze({ key, text: `${JSON.stringify(key)}:${formatJson(value)}` })
}

function setMember(objects: Objects, objectKey: string, key: string, value: JsonValue): string {
  const members = objects.get(objectKey) ?? []
  objects.set(objectKey, members)
  const index = members.findLastIndex((member) => compareText(member.key, key) < 0) + 1
  members.splice(index, members[index]?.key === key ? 1 : 0, toMember(key, value))
  return `{${members.map(({ text }) => text).join(',')}}`
}

function decodeToJson(settings: CheatSettings, description: string, data: Hex): JsonValue {
  const type = resolveType(description, settings)
  const [value] = tryDecode([{ name: '', type }], fromHex(data)) ?? []
  if (value === undefined) throw new CheatError(UNDECODABLE)
  return toJson(value, type)
}

const VALUE_PARAMETERS = SCALAR_TYPES.flatMap(({ name, type }) => [
  { name, type, parameter: `${type} value` } as const,
  { name, type: `${type}[]`, parameter: `${type}[] values` } as const,
])

export const serialization = defineCheatcodes({
  name: 'serialization',
  address: VM_ADDRESS,
  state: (): Objects => new Map(),
  cheats: (cheat) => [
    ...VALUE_PARAMETERS.map(({ name, type, parameter }) =>
      cheat(
        `serialize${name}(string objectKey, string valueKey, ${parameter}) returns (string json)`,
        `Sets a \`${type}\` member of the object named \`objectKey\`, and returns its JSON.`,
        ({ state }, [objectKey, key, value]) =>
          setMember(state, objectKey, key, toJson(value, parseAbiType({ type }))),
      ),
    ),
    cheat(
      'serializeUintToHex(string objectKey, string valueKey, uint256 value) returns (string json)',
      'Sets a member of the object named `objectKey` to a number in hex, and returns its JSON.',
      ({ state }, [objectKey, key, value]) =>
        setMember(state, objectKey, key, `0x${value.toString(16)}`),
    ),
    cheat(
      'serializeJson(string objectKey, string value) returns (string json)',
      'Replaces the object named `objectKey` with a JSON object, and returns that text.',
      ({ state }, [objectKey, json]) => {
        const members = Array.from(parseJsonObject(json), ([key, value]) => toMember(key, value))
        members.sort((left, right) => compareText(left.key, right.key))
        state.set(objectKey, members)
        return json
      },
    ),
    cheat(
      'serializeJsonType(string typeDescription, bytes value) pure returns (string json)',
      'Writes ABI data of a Solidity type or an EIP-712 struct as JSON.',
      ({ settings }, [type, data]) => formatJson(decodeToJson(settings, type, data)),
    ),
    cheat(
      'serializeJsonType(string objectKey, string valueKey, string typeDescription, bytes value) returns (string json)',
      'Sets a member of the object named `objectKey` from ABI data, and returns its JSON.',
      ({ state, settings }, [objectKey, key, type, data]) =>
        setMember(state, objectKey, key, decodeToJson(settings, type, data)),
    ),
  ],
})
