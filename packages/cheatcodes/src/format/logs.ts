import { fromHex, type Hex, type Log, toHex } from '#evm'
import { encodeAbi } from '../abi/encode.ts'
import type { AbiField, AbiType, AbiValue } from '../abi/types.ts'
import { CONSOLE_ADDRESS } from '../addresses.ts'
import { fieldsOf, hashSignature, tryDecode } from './decoding.ts'
import { formatPlainValue, formatUnits } from './values.ts'

const ARRAY_TYPES = ['uint256[]', 'int256[]', 'address[]']
const TYPES_BY_SUFFIX = Object.entries({
  address: 'address',
  bytes32: 'bytes32',
  int: 'int256',
  uint: 'uint256',
  bytes: 'bytes',
  string: 'string',
})

/** ds-test's events, each as its name and then its parameter types. */
const LOG_EVENTS: readonly (readonly [string, ...string[]])[] = [
  ['log', 'string'],
  ['logs', 'bytes'],
  ['log_named_decimal_int', 'string', 'int256', 'uint256'],
  ['log_named_decimal_uint', 'string', 'uint256', 'uint256'],
  ...[...TYPES_BY_SUFFIX, ...ARRAY_TYPES.map((type) => ['array', type] as const)].flatMap(
    ([suffix, type]) =>
      [
        [`log_${suffix}`, type],
        [`log_named_${suffix}`, 'string', type],
      ] as const,
  ),
]

/** The topic of `log(string)`. */
const TEXT_TOPIC = fromHex('0x41304facd9323d75b11bcdd609cb38effffdb05710f7caf0e9b16c6d9d709f50')
const TEXT_FIELDS = fieldsOf('string')

let fieldsByTopic: Map<Hex, AbiField[]> | undefined

function fieldsOfEvent(topic: Uint8Array): AbiField[] | undefined {
  fieldsByTopic ??= new Map(
    LOG_EVENTS.map(([name, ...types]) => {
      const fields = fieldsOf(...types)
      return [toHex(hashSignature(name, fields)), fields]
    }),
  )
  return fieldsByTopic.get(toHex(topic))
}

/** The `log(string)` event that stands for one line of `console.log`. */
export function textLog(text: string): Log {
  return { address: CONSOLE_ADDRESS, topics: [TEXT_TOPIC], data: encodeAbi(TEXT_FIELDS, [text]) }
}

/** The text of a ds-test log event or a `console.log`. Undefined for any other log. */
export function decodeLog({ topics: [topic], data }: Log): string | undefined {
  const fields = topic && fieldsOfEvent(topic)
  const values = fields && tryDecode(fields, data)
  if (!fields || !values) return undefined
  const [key, amount, decimals] = values
  if (decimals !== undefined) return `${key}: ${formatUnits(amount as bigint, decimals as bigint)}`
  const show = (type: AbiType, index: number): string =>
    formatPlainValue(type, values[index] as AbiValue)
  return fields.map(({ type }, index) => show(type, index)).join(': ')
}

/** What forge prints under "Logs:", and reports as `decoded_logs`. */
export function decodeLogs(logs: readonly Log[]): string[] {
  return logs.flatMap((log) => decodeLog(log) ?? [])
}
