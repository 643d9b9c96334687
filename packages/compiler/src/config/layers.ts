import { ProjectError } from '../errors.ts'
import { SETTINGS, type Settings } from './settings.ts'
import { ACCEPTED, NOT_HONOURED, REFUSED } from './unused-settings.ts'
import { InvalidValue, isTable, plainKey, scalarText, section, type Table } from './values.ts'

/** Settings from one place. Later layers beat earlier ones. */
export interface Layer {
  /** The file or variable, for messages. */
  origin: string
  values: Table
  /** Set where keys that are not ours are to be expected. */
  ignoresUnknownKeys?: boolean
}

/** Tables whose keys are the user's own, so that two spellings are two keys. */
const DICTIONARIES = new Set(['rpcendpoints', 'labels'])

const parseSettings = section(SETTINGS, [
  ...ACCEPTED,
  ...Object.keys({ ...NOT_HONOURED, ...REFUSED }),
])

function findKey(values: Table, key: string): string | undefined {
  const wanted = plainKey(key)
  return Object.keys(values).find((name) => plainKey(name) === wanted)
}

/** The value of a key, however the table spells it. */
export function lookUp(values: unknown, key: string): unknown {
  return isTable(values) ? values[findKey(values, key) ?? key] : undefined
}

function merge(base: Table, patch: Table): Table {
  const merged = { ...base }
  for (const [key, value] of Object.entries(patch)) {
    if (value === undefined) continue
    const name = findKey(merged, key) ?? key
    const old = merged[name]
    delete merged[name]
    if (!isTable(old) || !isTable(value)) merged[key] = value
    else merged[key] = DICTIONARIES.has(plainKey(key)) ? { ...old, ...value } : merge(old, value)
  }
  return merged
}

export function mergeLayers(layers: readonly Layer[]): Table {
  return layers.reduce((merged, { values }) => merge(merged, values), {})
}

/** The layers that set a dotted key, or that come closest to it. The last is the one in force. */
function layersWith(layers: readonly Layer[], key: string): Layer[] {
  const parts = key.replace(/\[.*/, '').split('.')
  for (let length = parts.length; length > 0; length--) {
    const path = parts.slice(0, length)
    const found = layers.filter(
      ({ values }) => path.reduce(lookUp, values as unknown) !== undefined,
    )
    if (found.length > 0) return found
  }
  return []
}

function isOff(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0
  return (
    !value ||
    ['false', '0', 'ethereum', 'optimism', 'none'].includes(scalarText(value).toLowerCase())
  )
}

/** A function is given the setting's value. */
type Consequences = Record<string, string | ((value: string) => string)>

/** A message for each of those settings that the layers turn on. */
export function unhonouredSettings(
  layers: readonly Layer[],
  settings: Consequences = NOT_HONOURED,
): string[] {
  const values = mergeLayers(layers)
  const valueAt = (key: string): unknown => key.split('.').reduce(lookUp, values as unknown)
  return Object.entries(settings)
    .filter(([key]) => !isOff(valueAt(key)))
    .map(([key, consequence]) => {
      const origin = layersWith(layers, key).at(-1)?.origin
      const text =
        typeof consequence === 'string' ? consequence : consequence(scalarText(valueAt(key)))
      return `${origin}: \`${key}\` is not supported: ${text}.`
    })
}

export function refuseSettings(layers: readonly Layer[], settings: Consequences): void {
  const [message] = unhonouredSettings(layers, settings)
  if (message) throw new ProjectError(message)
}

/** Merges and checks the layers. */
export function resolveLayers(
  layers: readonly Layer[],
  root: string,
  warn: (message: string) => void,
): Settings {
  const unknownKey = (key: string): void => {
    const layer = layersWith(layers, key).findLast((layer) => !layer.ignoresUnknownKeys)
    if (layer) warn(`${layer.origin}: unknown setting \`${key}\` is ignored. Check its spelling.`)
  }
  try {
    return parseSettings(mergeLayers(layers), { root, key: '', unknownKey })
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error
    throw new ProjectError(`${layersWith(layers, error.key).at(-1)?.origin}: ${error.message}`)
  }
}
