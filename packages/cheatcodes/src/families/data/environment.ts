import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { quote } from '../../format/values.ts'
import { Secrets } from '../../secrets/secrets.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { parseScalar } from './parse-value.ts'
import { unlessRefused } from './refusal.ts'
import { split, trim } from './rust-text.ts'
import { SCALAR_TYPES, type ScalarType } from './scalar-types.ts'

const CONTEXTS = [
  'TestGroup',
  'Test',
  'Coverage',
  'Snapshot',
  'ScriptGroup',
  'ScriptDryRun',
  'ScriptBroadcast',
  'ScriptResume',
  'Unknown',
] as const

/** Windows ignores case, so there a name stands for the last variable that is spelt like it. */
function spellingOf({ environmentVariables }: CheatSettings, name: string): string {
  if (process.platform !== 'win32') return name
  const isAlike = ([known]: [string, string]): boolean => known.toUpperCase() === name.toUpperCase()
  return [...environmentVariables].findLast(isAlike)?.[0] ?? name
}

function variable(settings: CheatSettings, name: string): string | undefined {
  const value = settings.environmentVariables.get(spellingOf(settings, name))
  if (value !== undefined) Secrets.of(settings).noteVariable(name, value)
  return value
}

/** Fills in each `${NAME}`. For one that is not set, it throws what `toError` makes of the reason. */
export function interpolate(
  settings: CheatSettings,
  text: string,
  toError: (reason: string) => CheatError,
): string {
  const placeholders = [...text.matchAll(/\$\{([^}]*)\}/g)]
  return placeholders.reduce((result, [placeholder, padded = '']) => {
    const name = trim(padded)
    const value = variable(settings, name)
    if (value !== undefined) return result.replace(placeholder, () => value)
    const place = placeholders.length > 1 ? ` in \`${text}\`` : ''
    throw toError(`environment variable \`${name}\` not found${place}`)
  }, text)
}

function read<Value>(settings: CheatSettings, name: string, parse: (text: string) => Value): Value {
  const text = variable(settings, name)
  if (text === undefined) throw new CheatError(`environment variable ${quote(name)} not found`)
  try {
    return parse(text)
  } catch (error) {
    if (!(error instanceof CheatError)) throw error
    // The value may be a private key, so the message names the variable in its place.
    const message = error.message
      .replace(`"${text}"`, () => `$${name}`)
      .replace(`\n${text}\n`, () => `\n$${name}\n`)
    throw new CheatError(message)
  }
}

/** As in forge, a list whose first item is blank is empty. */
function parseList(
  text: string,
  delimiter: string,
  type: ScalarType,
): SolidityValue<`${ScalarType}[]`> {
  const items = split(text, delimiter).map(trim)
  const values = items[0] === '' ? [] : items.map((item) => parseScalar(item, type))
  return values as SolidityValue<`${ScalarType}[]`>
}

function setVariable(settings: CheatSettings, name: string, value: string): void {
  const refuse = (fault: string): CheatError => new CheatError(`environment variable ${fault}`)
  if (name === '') throw refuse("key can't be empty")
  if (name.includes('=')) throw refuse("key can't contain equal sign `=`")
  if (name.includes('\0')) throw refuse("key can't contain NUL character `\\0`")
  if (value.includes('\0')) throw refuse("value can't contain NUL character `\\0`")
  settings.environmentVariables.set(spellingOf(settings, name), value)
}

export const environment = defineCheatcodes({
  name: 'environment',
  address: VM_ADDRESS,
  isExternal: true,
  types: [`enum ForgeContext { ${CONTEXTS.join(', ')} }`],
  cheats: (cheat) => [
    cheat(
      'setEnv(string name, string value)',
      'Sets an environment variable, for later tests and for `ffi` programs too.',
      ({ settings }, [name, value]) => setVariable(settings, name, value),
    ),
    cheat(
      'envExists(string name) view returns (bool result)',
      'Tells whether an environment variable is set.',
      ({ settings }, [name]) =>
        settings.environmentVariables.get(spellingOf(settings, name)) !== undefined,
    ),
    cheat(
      'resolveEnv(string input) returns (string)',
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it shows the syntax
      'Puts the value of an environment variable in the place of each `${NAME}`.',
      ({ settings }, [input]) =>
        interpolate(
          settings,
          input,
          (reason) => new CheatError(`failed to resolve env var: ${reason}`),
        ),
    ),
    ...SCALAR_TYPES.flatMap(({ name: typeName, type }) => [
      cheat(
        `env${typeName}(string name) view returns (${type} value)`,
        `Reads an environment variable as \`${type}\`.`,
        ({ settings }, [name]) => read(settings, name, (text) => parseScalar(text, type)),
      ),
      cheat(
        `env${typeName}(string name, string delim) view returns (${type}[] value)`,
        `Reads an environment variable as a list of \`${type}\`, cut at \`delim\`.`,
        ({ settings }, [name, delimiter]) =>
          read(settings, name, (text) => parseList(text, delimiter, type)),
      ),
      cheat(
        `envOr(string name, ${type} defaultValue) view returns (${type} value)`,
        `Reads an environment variable as \`${type}\`, with a default for a missing or malformed one.`,
        ({ settings }, [name, fallback]) =>
          unlessRefused(() => read(settings, name, (text) => parseScalar(text, type))) ?? fallback,
      ),
      cheat(
        `envOr(string name, string delim, ${type}[] defaultValue) view returns (${type}[] value)`,
        `Reads an environment variable as a list of \`${type}\`, with a default for a missing or malformed one.`,
        ({ settings }, [name, delimiter, fallback]) =>
          unlessRefused(() => read(settings, name, (text) => parseList(text, delimiter, type))) ??
          fallback,
      ),
    ]),
    cheat(
      'isContext(ForgeContext context) view returns (bool result)',
      'Tells whether the given command, or one of the given group, is running the contract.',
      ({ settings }, [context]) => {
        const name = CONTEXTS[Number(context)]
        return name === 'TestGroup' || name?.toLowerCase() === settings.command
      },
    ),
  ],
})
