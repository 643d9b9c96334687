// The flags of this process that a command needs in order to find a failure again.

import { Command } from 'commander'
import { addEvmFlags } from './commands/test-flags.ts'
import { addProjectFlags } from './flags.ts'
import { addForgeFlags, FORGE_TEST_FLAGS } from './forge-flags.ts'

/** A failure has its own values for the first three. The others change no result, or are secret. */
const LEFT_OUT =
  /^--(fuzz-seed|fuzz-runs|no-guidance|force|quiet|silent|format-json|jobs|etherscan-api-key|rerun-failed)$/
/** An endpoint's URL often holds a key. */
const URL_STAND_IN = '<url>'

const given: { long: string; value: string | null | undefined }[] = []

/** Call it once the command has all its flags. */
export function noteReplayFlags(command: Command): void {
  for (const option of command.options) {
    const { long = '' } = option
    command.on(`option:${option.name()}`, (value) => given.push({ long, value }))
  }
}

export function replayFlags(): string[] {
  const deciding = addProjectFlags(addForgeFlags(addEvmFlags(new Command()), FORGE_TEST_FLAGS))
  const kept = new Set(['--fuzz-timeout', ...deciding.options.map(({ long }) => long)])
  const words = given.flatMap(({ long, value }) => {
    if (!kept.has(long) || LEFT_OUT.test(long)) return []
    return typeof value === 'string' ? [long, value.includes('://') ? URL_STAND_IN : value] : [long]
  })
  const profile = words.includes('--profile') ? undefined : process.env.FOUNDRY_PROFILE
  return profile ? [...words, '--profile', profile] : words
}
