import { setTimeout } from 'node:timers/promises'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { Secrets } from '../../secrets/secrets.ts'
import { SECRET } from '../../secrets/spellings.ts'
import { LONGEST_TIMER } from './limits.ts'
import { parseScalar } from './parse-value.ts'

const PROMPTS = [
  { name: 'prompt', type: 'string', isSecret: false, what: 'text' },
  { name: 'promptSecret', type: 'string', isSecret: true, what: 'text that it does not show' },
  {
    name: 'promptSecretUint',
    type: 'uint256',
    isSecret: true,
    what: 'a number that it does not show',
  },
  { name: 'promptAddress', type: 'address', isSecret: false, what: 'an address' },
  { name: 'promptUint', type: 'uint256', isSecret: false, what: 'a number' },
] as const

/** A timer may fire early by the clock that `unixTime` reads, so that clock decides. */
async function sleep(milliseconds: number): Promise<void> {
  const end = Date.now() + milliseconds
  while (Date.now() < end) await setTimeout(Math.min(end - Date.now(), LONGEST_TIMER))
}

/** The terminal and the clock of the machine that runs the tests. */
export const host = defineCheatcodes({
  name: 'host',
  address: VM_ADDRESS,
  isExternal: true,
  cheats: (cheat) => [
    ...PROMPTS.map(({ name, type, isSecret, what }) =>
      cheat(
        `${name}(string promptText) returns (${type} input)`,
        `Asks at the terminal for ${what}. Reverts with no terminal, or after \`prompt_timeout\`.`,
        async ({ settings }, [text]) => {
          const { ask, openTerminal } = await import('./terminal.ts')
          const question = { text, isSecret, timeoutSeconds: settings.promptTimeoutSeconds }
          const answer = await ask(openTerminal(), question)
          if (isSecret) Secrets.of(settings).add(answer, SECRET)
          return type === 'string' ? answer : parseScalar(answer, type)
        },
      ),
    ),
    cheat(
      'unixTime() view returns (uint256 milliseconds)',
      "Reads the machine's clock, in milliseconds since 1970.",
      () => Date.now(),
    ),
    cheat('sleep(uint256 duration)', 'Waits for `duration` milliseconds.', (_, [duration]) =>
      sleep(Number(duration)),
    ),
  ],
})
