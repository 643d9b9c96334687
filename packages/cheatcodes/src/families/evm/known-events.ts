import { equalBytes, type Log, toHex } from '#evm'
import { type AbiField, type AbiType, type AbiValue, parseAbiFields } from '../../abi/types.ts'
import { fieldsOf, hashSignature, tryDecode } from '../../format/decoding.ts'
import { formatValue } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import { SignatureParser } from '../../signature.ts'

/** A log as forge shows it when it knows the event. */
export interface KnownEvent {
  readonly name: string
  /** In the order of their declaration. */
  readonly parameters: readonly { readonly name: string; readonly value: string }[]
}

interface Declaration {
  readonly name: string
  readonly inputs: readonly AbiField[]
  readonly isIndexed: readonly boolean[]
}

const [HASH] = fieldsOf('bytes32') as [AbiField]

function isHashedInTopic({ kind }: AbiType): boolean {
  return kind === 'string' || kind === 'bytes' || kind === 'array' || kind === 'tuple'
}

/** forge cannot read back the events with structs that it has cached, and neither can this. */
function parse(signature: string): { name: string; inputs: readonly AbiField[] } | undefined {
  try {
    return new SignatureParser([]).parse(signature.replace(/^event | indexed\b/g, ''))
  } catch (error) {
    if (error instanceof TypeError) return undefined
    throw error
  }
}

/** Where the signature does not say, forge takes all the parameters or all the addresses. */
function findIndexed(signature: string, inputs: readonly AbiField[], count: number): boolean[] {
  if (/ indexed\b/.test(signature)) {
    return signature.split(',').map((parameter) => / indexed\b/.test(parameter))
  }
  const addresses = inputs.map(({ type }) => type.kind === 'address')
  const takesAddresses = addresses.filter(Boolean).length === count
  return addresses.map((isAddress) => inputs.length === count || (takesAddresses && isAddress))
}

function findInCache(
  settings: CheatSettings,
  selector: Uint8Array,
  count: number,
): Declaration | undefined {
  const signature = settings.eventSignature(toHex(selector))
  const event = signature && parse(signature)
  return event ? { ...event, isIndexed: findIndexed(signature, event.inputs, count) } : undefined
}

function findInProject(
  settings: CheatSettings,
  selector: Uint8Array,
  count: number,
): Declaration | undefined {
  return settings
    .events()
    .map(({ name = '', inputs = [] }) => ({
      name,
      inputs: parseAbiFields(inputs),
      isIndexed: inputs.map((input) => 'indexed' in input && input.indexed === true),
    }))
    .find(
      ({ name, inputs, isIndexed }) =>
        isIndexed.filter(Boolean).length === count &&
        equalBytes(hashSignature(name, inputs), selector),
    )
}

/** Undefined unless the log's event is known, and fits it. */
export function identifyEvent(log: Log, settings: CheatSettings): KnownEvent | undefined {
  const [selector, ...topics] = log.topics
  const find = settings.rules.namesMismatchedEvents ? findInProject : findInCache
  const event = selector && find(settings, selector, topics.length)
  if (!event) return undefined
  const { isIndexed } = event
  const fields = event.inputs.map((field, at) =>
    isIndexed[at] && isHashedInTopic(field.type) ? { ...field, type: HASH.type } : field,
  )
  const indexed = fields.filter((_, at) => isIndexed[at])
  const inTopics = indexed.length === topics.length && tryDecode(indexed, Buffer.concat(topics))
  const inData = tryDecode(
    fields.filter((_, at) => !isIndexed[at]),
    log.data,
  )
  if (!inTopics || !inData) return undefined
  const parameters = fields.map(({ name, type }, at) => ({
    name: name || `param${at}`,
    value: formatValue(type, (isIndexed[at] ? inTopics : inData).shift() as AbiValue),
  }))
  return { name: event.name, parameters }
}
