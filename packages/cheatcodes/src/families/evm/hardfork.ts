import { HARDFORKS, type Hardfork, type Machine } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'

/** `getEvmVersion` answers in revm's names, where these differ from solc's. */
const REPORTED_NAMES: Partial<Record<Hardfork, string>> = {
  tangerineWhistle: 'tangerine',
  spuriousDragon: 'spurious',
  paris: 'merge',
}

/** forge makes every fork with this one, whatever `evm_version` is. */
export const HARDFORK_OF_FORKS: Hardfork = 'osaka'

/**
 * In forge, the block values of a fork or a snapshot come with a hardfork. It holds until the
 * transaction ends, or after `setEvmVersion` until the next call.
 */
export function lendHardfork({ evm, call }: CheatContext<unknown>, name: Hardfork): void {
  if (call.depth === 0 || name === evm.pricedHardfork) return
  if (evm.hardforkSource === 'chosen') evm.pricedHardfork = name
  else {
    evm.hardfork = name
    evm.pricedHardfork = evm.hardfork
    evm.hardforkSource = 'lent'
  }
}

/** Runs `work` wholly under a hardfork, whichever `setEvmVersion` has chosen. */
export async function underHardfork(
  evm: Machine,
  name: Hardfork,
  work: () => Promise<void>,
): Promise<void> {
  const { hardfork, pricedHardfork } = evm
  evm.hardfork = name
  evm.pricedHardfork = evm.hardfork
  try {
    await work()
  } finally {
    Object.assign(evm, { hardfork, pricedHardfork })
  }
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
        evm.hardforkSource = 'chosen'
      },
    ),
    cheat(
      'getEvmVersion() pure returns (string evm)',
      'Names the hardfork in force, in lower case.',
      ({ evm }) => REPORTED_NAMES[evm.hardfork] ?? evm.hardfork,
    ),
  ],
})
