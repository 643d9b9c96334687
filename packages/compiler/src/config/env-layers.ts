import type { Environment } from './dotenv.ts'
import type { Layer } from './layers.ts'
import { STANDALONE_SECTIONS, withCurrentNames } from './toml-layers.ts'
import type { Table } from './values.ts'

/** forge lets no variable grant `ffi` or file access, and reads the other three apart. */
const NOT_FROM_VARIABLES = ['ffi', 'fs_permissions', 'profile', 'remappings', 'libraries']

const commaList = (value: string): Table => ({
  libraries: value.startsWith('[') ? value : `[${value}]`,
})

/** Variables whose names or values are not those of their settings. */
const SPECIAL: Record<string, (value: string) => Table> = {
  DAPP_TEST_CACHE: () => ({}),
  DAPP_TEST_NUMBER: (value) => ({ block_number: value, fork_block_number: value }),
  DAPP_TEST_ADDRESS: (value) => ({ sender: value }),
  DAPP_TEST_TIMESTAMP: (value) => ({ block_timestamp: value }),
  DAPP_TEST_FUZZ_RUNS: (value) => ({ fuzz: { runs: value } }),
  DAPP_TEST_DEPTH: (value) => ({ invariant: { depth: value } }),
  DAPP_FORK_BLOCK: (value) => ({ fork_block_number: value }),
  DAPP_BUILD_OPTIMIZE: (value) => ({ optimizer: { 0: false, 1: true }[value] ?? value }),
  DAPP_BUILD_OPTIMIZE_RUNS: (value) => ({ optimizer_runs: value }),
  FOUNDRY_SYMBOLIC: (value) => ({ symbolic: { enabled: value } }),
  DAPP_LIBRARIES: commaList,
  FOUNDRY_LIBRARIES: commaList,
}

function settingsOf(variable: string, value: string): Table {
  const special = SPECIAL[variable]
  if (special) return special(value)
  const key = variable.replace(/^(FOUNDRY|DAPP_TEST|DAPP)_/, '').toLowerCase()
  if (NOT_FROM_VARIABLES.includes(key)) return {}
  const section = STANDALONE_SECTIONS.find((name) => key.startsWith(`${name}_`))
  if (section) return { [section]: { [key.slice(section.length + 1)]: value } }
  return withCurrentNames({ [key]: value })
}

/** A layer for each `DAPP_*` variable, then for each `FOUNDRY_*` one. */
export function environmentLayers(environment: Environment): Layer[] {
  return Object.keys(environment)
    .filter((name) => /^(FOUNDRY|DAPP)_/.test(name) && environment[name] !== undefined)
    .sort()
    .map((name) => ({
      origin: name,
      values: settingsOf(name, String(environment[name]).trim()),
      ignoresUnknownKeys: true,
    }))
}
