import { ProjectError } from '../errors.ts'
import { type Layer, refuseSettings, resolveLayers, unhonouredSettings } from './layers.ts'
import type { Config } from './settings.ts'
import { parseToml, withCurrentNames } from './toml-layers.ts'
import { REFUSED } from './unused-settings.ts'
import { isTable } from './values.ts'

/** The `forge-config:` lines in the documentation of one contract or function. */
export interface InlineComment {
  /** Unset for the contract itself. */
  functionName?: string
  /** Each is a line of TOML, such as `default.fuzz.runs = 10`. */
  settings: { line: number; text: string }[]
}

/** As in forge, a contract has only the comments in its own body, none from its bases. */
export type InlineConfig = InlineComment[]

interface Commented {
  source: string
  inlineConfig?: InlineConfig
}

function layersOf(config: Config, source: string, { settings }: InlineComment): [string, Layer][] {
  return settings.flatMap(({ line, text }) => {
    const origin = `${source}:${line}`
    return Object.entries(parseToml(text, () => origin)).map(([name, values]): [string, Layer] => {
      const profile = config.profiles.find((known) => plainProfile(known) === plainProfile(name))
      if (profile === undefined || !isTable(values)) {
        throw new ProjectError(
          `${origin}: invalid profile in \`${text}\`. ` +
            `Start the key with one of: ${config.profiles.join(', ')}.`,
        )
      }
      return [profile, { origin, values: withCurrentNames(values) }]
    })
  })
}

function plainProfile(name: string): string {
  return name.replaceAll('-', '_')
}

/**
 * The config for a contract, or for one of its functions. It is `config` itself where no comment
 * applies. Comments beat flags, and those for `default` hold under every profile.
 */
export function applyInlineConfig(
  config: Config,
  { source, inlineConfig = [] }: Commented,
  functionName?: string,
): Config {
  const found = inlineConfig
    .filter(
      (comment) => comment.functionName === undefined || comment.functionName === functionName,
    )
    .flatMap((comment) => layersOf(config, source, comment))
  const layers = [...new Set(['default', config.profile])].flatMap((profile) =>
    found.filter(([name]) => name === profile).map(([, layer]) => layer),
  )
  if (layers.length === 0) return config
  refuseSettings(layers, REFUSED)
  const base = { origin: 'config', values: { ...config }, ignoresUnknownKeys: true }
  const warnings = [...config.warnings, ...unhonouredSettings(layers)]
  const settings = resolveLayers([base, ...layers], config.root, (text) => warnings.push(text))
  return { ...config, ...settings, warnings }
}
