import { HARDFORKS, type Hardfork } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

/** `getEvmVersion` answers in revm's names, where these differ from solc's. */
const REPORTED_NAMES: Partial<Record<Hardfork, string>> = {
  tangerineWhistle: 'tangerine',
  spuriousDragon: 'spurious',
  paris: 'merge',
}

export const hardfork = defineCheatcodes({
  name: 'hardfork',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'setEvmVersion(string evm)',
      'Runs later calls by the rules of another hardfork, such as `"cancun"`.',
      ({ evm }, [text]) => {
        const name = HARDFORKS.find((known) => known === text || known.toLowerCase() === text)
        if (!name) throw new CheatError(`invalid evm version ${text}`)
        evm.hardfork = name
      },
    ),
    cheat(
      'getEvmVersion() pure returns (string evm)',
      'Names the hardfork in force, in lower case.',
      ({ evm }) => REPORTED_NAMES[evm.hardfork] ?? evm.hardfork,
    ),
  ],
})
