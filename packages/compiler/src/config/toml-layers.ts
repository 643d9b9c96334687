import { dirname, resolve } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import { ProjectError } from '../errors.ts'
import { isFile, readText } from '../files.ts'
import { type Layer, lookUp } from './layers.ts'
import { isTable, plainKey, scalarText, type Table } from './values.ts'

/** Sections that may stand outside `[profile.*]`, and then hold for every profile. */
export const STANDALONE_SECTIONS = [
  'rpc_endpoints',
  'etherscan',
  'fmt',
  'lint',
  'doc',
  'fuzz',
  'invariant',
  'symbolic',
  'coverage',
  'tracing',
  'labels',
  'dependencies',
  'soldeer',
  'vyper',
  'bind_json',
  'mutation',
]

const OLD_NAMES = new Map([
  ['solcversion', 'solc'],
  ['denywarnings', 'deny'],
  ['chain', 'chain_id'],
])

export function withCurrentNames(values: Table): Table {
  const renamed = Object.entries(values).map(([key, value]) => {
    const name = OLD_NAMES.get(plainKey(key))
    return name === undefined ? [key, value] : [name, lookUp(values, name) ?? value]
  })
  return Object.fromEntries(renamed)
}

/** `locate` turns a line of the text into the place that an error names. */
export function parseToml(text: string, locate: (line: number) => string): Table {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' })
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the message quotes the lines around the fault, which may hold an endpoint's key.
    const [fault] = error.message.split('\n')
    throw new ProjectError(`${locate(error.line)}: ${fault}, at column ${error.column}`)
  }
}

function readToml(file: string): Table {
  return parseToml(readText(file), (line) => `${file}:${line}`)
}

/** Profile names ignore case, but not hyphens. */
function profileIn(profiles: unknown, name: string): Table {
  const entries = Object.entries(isTable(profiles) ? profiles : {})
  const values = entries.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1]
  return isTable(values) ? values : {}
}

function inherit(base: unknown, local: unknown, joinsLists: boolean): unknown {
  if (joinsLists && Array.isArray(base) && Array.isArray(local)) return [...base, ...local]
  if (!isTable(base) || !isTable(local)) return local
  const own = Object.entries(local).map(([key, item]) => [
    key,
    inherit(base[key], item, joinsLists),
  ])
  return { ...base, ...Object.fromEntries(own) }
}

/** The file, on top of the one that its selected profile `extends`. */
function readExtended(file: string, profile: string): Table {
  const local = readToml(file)
  const own = profileIn(local.profile, profile)
  if (own.extends === undefined) return local
  const { path, strategy = 'extend-arrays' }: Table = isTable(own.extends)
    ? own.extends
    : { path: own.extends }
  const refuse = (problem: string): never => {
    throw new ProjectError(`${file}: \`extends\` ${problem}.`)
  }
  if (!['extend-arrays', 'replace-arrays', 'no-collision'].includes(scalarText(strategy))) {
    refuse('has an unknown strategy. Use extend-arrays, replace-arrays or no-collision')
  }
  const baseFile = resolve(dirname(file), scalarText(path))
  if (!isFile(baseFile)) refuse(`names ${baseFile}, which is not a file. Correct the path`)
  const base = readToml(baseFile)
  const inherited = profileIn(base.profile, profile)
  if (inherited.extends !== undefined) {
    refuse(`names ${baseFile}, which has an \`extends\` too. Only one level is allowed`)
  }
  const shared = Object.keys(own).filter((key) => key in inherited)
  if (strategy === 'no-collision' && shared.length > 0) {
    refuse(`forbids collisions, but both files set ${shared.join(', ')}. Remove one of each`)
  }
  return inherit(base, local, strategy === 'extend-arrays') as Table
}

/** The only spelling in which forge sees the keys of these tables. It drops the others. */
const SPELLINGS = {
  fuzz: /^[a-z\d_]+$/,
  invariant: /^[a-z\d_]+$/,
  optimizerdetails: /^[a-z][A-Za-z]*$/,
  yuldetails: /^[a-z][A-Za-z]*$/,
}

function withoutMisspelt(values: Table, report: (key: string) => void, spelling?: RegExp): Table {
  const kept = Object.entries(values).flatMap(([key, value]) => {
    if (spelling && !spelling.test(key)) {
      report(key)
      return []
    }
    const inner = lookUp(SPELLINGS, key)
    if (!(inner instanceof RegExp) || !isTable(value)) return [[key, value]]
    return [[key, withoutMisspelt(value, (name) => report(`${key}.${name}`), inner)]]
  })
  return Object.fromEntries(kept)
}

/** What one foundry.toml says for a profile, and the profiles that it declares. */
export function readTomlLayers(
  file: string,
  profile: string,
  warn: (message: string) => void,
): { layers: Layer[]; profiles: string[] } {
  const { profile: declared = {}, external: _forOtherTools, ...rest } = readExtended(file, profile)
  if (!isTable(declared)) {
    throw new ProjectError(`${file}: \`profile\` is not a table. Write [profile.default].`)
  }
  const sections: Table = {}
  const profiles = { ...declared }
  for (const [name, values] of Object.entries(rest)) {
    if (STANDALONE_SECTIONS.includes(name)) {
      sections[name] = values
    } else if (isTable(values)) {
      warn(`${file}: unknown section [${name}] is read as a profile. Write [profile.${name}].`)
      profiles[name] = inherit(values, profiles[name] ?? {}, false)
    } else {
      throw new ProjectError(`${file}: \`${name}\` is in no section. Put it in [profile.default].`)
    }
  }

  const report = (key: string): void =>
    warn(
      `${file}: \`${key}\` is ignored, as by forge. ` +
        'Use camelCase in optimizer_details, and snake_case in fuzz and invariant.',
    )
  const layer = (values: Table): Layer => ({
    origin: file,
    values: withCurrentNames(withoutMisspelt(values, report)),
  })
  const standalone = layer(sections)
  return {
    // A standalone section beats the default profile only while another profile is selected.
    layers: [
      layer(profileIn(profiles, 'default')),
      { origin: file, values: { invariant: standalone.values.fuzz }, ignoresUnknownKeys: true },
      standalone,
      layer(profileIn(profiles, profile)),
    ],
    profiles: Object.keys(profiles),
  }
}
