// The flags of this process that a command needs in order to find a failure again.

import { Command } from 'commander'
import { addEvmFlags } from './commands/test-flags.ts'
import { addProjectFlags } from './flags.ts'
import { addForgeFlags, FORGE_TEST_FLAGS } from './forge-flags.ts'

/** A failure has its own values for the first three. The others change no result, or are secret. */
const LEFT_OUT =
  /^--(fuzz-seed|fuzz-runs|no-guidance|force|quiet|jobs|etherscan-api-key|rerun-failed)$/
/** An endpoint's URL often holds a key. */
const URL_STAND_IN = '<url>'

const given: string[] = []

/** Call it once the command has all its flags. */
export function noteReplayFlags(command: Command): void {
  const deciding = addProjectFlags(addForgeFlags(addEvmFlags(new Command()), FORGE_TEST_FLAGS))
  const kept = new Set(['--fuzz-timeout', ...deciding.options.map(({ long }) => long)])
  for (const option of command.options) {
    const { long = '' } = option
    if (!kept.has(long) || LEFT_OUT.test(long)) continue
    command.on(`option:${option.name()}`, (value?: string | null) => {
      given.push(long)
      if (typeof value === 'string') given.push(value.includes('://') ? URL_STAND_IN : value)
    })
  }
}

export function replayFlags(): string[] {
  const profile = given.includes('--profile') ? undefined : process.env.FOUNDRY_PROFILE
  return profile ? [...given, '--profile', profile] : given
}
