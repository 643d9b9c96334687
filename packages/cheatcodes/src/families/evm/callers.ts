import type { Address } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { addressOfKey } from '../utility/keys.ts'
import { rememberKey, wallets } from '../utility/wallets.ts'
import { broadcasts } from './broadcast.ts'
import { prankAt, pranks } from './prank.ts'

type Context = CheatContext<undefined>

const MODES = { none: 0, broadcast: 1, startBroadcast: 2, prank: 3, startPrank: 4 } as const

const FORMS = [
  { name: 'broadcast', isSingle: true, calls: 'the next call' },
  { name: 'startBroadcast', isSingle: false, calls: 'every call until `stopBroadcast`' },
] as const

function defaultSigner({ world, stateOf }: Context): Address {
  const keys = stateOf(wallets)
  return keys.size === 1 ? (keys.keys()[0] as Address) : world.transaction.origin
}

function start({ world, call, stateOf }: Context, isSingle: boolean, signer: Address): void {
  if (prankAt(stateOf(pranks), call.depth)) {
    throw new CheatError('you have an active prank; broadcasting and pranks are not compatible')
  }
  const state = stateOf(broadcasts)
  if (state.active) throw new CheatError('a broadcast is active already')
  world.warm(signer)
  world.touch(signer)
  state.active = {
    signer,
    broadcaster: call.caller,
    previousOrigin: world.transaction.origin,
    depth: call.depth,
    isSingle,
    coversNextCreation: false,
  }
}

function readCallers({ world, call, stateOf }: Context): [number, Address, Address] {
  const { origin } = world.transaction
  const prank = prankAt(stateOf(pranks), call.depth)
  if (prank) {
    return [prank.isSingle ? MODES.prank : MODES.startPrank, prank.sender, prank.origin ?? origin]
  }
  const { active } = stateOf(broadcasts)
  if (!active) return [MODES.none, origin, origin]
  return [active.isSingle ? MODES.broadcast : MODES.startBroadcast, active.signer, active.signer]
}

/** The cheatcodes that must know of both pranks and broadcasts, which exclude each other. */
export const callers = defineCheatcodes({
  name: 'callers',
  address: VM_ADDRESS,
  needsInterceptor: true,
  types: ['enum CallerMode { None, Broadcast, RecurrentBroadcast, Prank, RecurrentPrank }'],
  cheats: (cheat) => [
    ...FORMS.flatMap(({ name, isSingle, calls }) => [
      cheat(
        `${name}()`,
        `Makes ${calls} a transaction of the one remembered key, or else of \`tx.origin\`.`,
        (context) => start(context, isSingle, defaultSigner(context)),
      ),
      cheat(
        `${name}(address signer)`,
        `Makes ${calls} a transaction of \`signer\`.`,
        (context, [signer]) => start(context, isSingle, signer),
      ),
      cheat(
        `${name}(uint256 privateKey)`,
        `Makes ${calls} a transaction signed with a key, and remembers the key.`,
        (context, [privateKey]) => {
          start(context, isSingle, addressOfKey(privateKey))
          rememberKey(context, privateKey)
        },
      ),
    ]),
    cheat('stopBroadcast()', 'Ends the broadcast.', ({ stateOf }) => {
      const state = stateOf(broadcasts)
      if (!state.active) throw new CheatError('no broadcast in progress to stop')
      state.active = undefined
    }),
    cheat(
      'readCallers() view returns (CallerMode callerMode, address msgSender, address txOrigin)',
      'Tells which prank or broadcast is active, and the sender and origin that it sets.',
      readCallers,
      { needsInterceptor: false },
    ),
  ],
})
