import { type Address, type Call, EVERY_DEPTH, type World } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes, type HookContext } from '../../define.ts'
import { broadcasts } from './broadcast.ts'

interface Prank {
  /** The contract that asked for the prank. Only its calls are changed. */
  readonly prankster: Address
  readonly previousOrigin: Address
  readonly sender: Address
  readonly origin: Address | undefined
  readonly depth: number
  readonly isSingle: boolean
  readonly coversDelegatecall: boolean
  isUsed: boolean
}

/** Indexed by call depth. */
export type Pranks = (Prank | undefined)[]

/** The prank that was set at this depth, or else the nearest one further out. */
export function prankAt(pranks: Readonly<Pranks>, depth: number): Prank | undefined {
  for (let index = Math.min(depth, pranks.length - 1); index >= 0; index--) {
    if (pranks[index]) return pranks[index]
  }
  return undefined
}

function start(
  { state, world, call, peekAt }: CheatContext<Pranks>,
  isSingle: boolean,
  sender: Address,
  origin: Address | undefined,
  coversDelegatecall: boolean,
): void {
  world.warm(sender)
  world.touch(sender)
  if (coversDelegatecall && world.code(sender).length === 0) {
    throw new CheatError('cannot `prank` delegate call from an EOA')
  }
  const current = prankAt(state, call.depth)
  if (current && !current.isUsed) {
    throw new CheatError('cannot overwrite a prank until it is applied at least once')
  }
  if (current && current.isSingle !== isSingle) {
    throw new CheatError(
      'cannot override an ongoing prank with a single vm.prank; ' +
        'use vm.startPrank to override the current prank',
    )
  }
  if (peekAt(broadcasts).active) {
    throw new CheatError(
      'cannot `prank` for a broadcasted transaction; ' +
        'pass the desired `tx.origin` into the `broadcast` cheatcode call',
    )
  }
  state[call.depth] = {
    prankster: call.caller,
    previousOrigin: world.transaction.origin,
    sender,
    origin,
    depth: call.depth,
    isSingle,
    coversDelegatecall,
    isUsed: false,
  }
}

function apply(pranks: Pranks, prank: Prank, world: World, call: Call): void {
  const isAtDepth = call.depth === prank.depth
  if (isAtDepth && prank.coversDelegatecall && call.kind === 'delegatecall') {
    call.caller = prank.sender
    call.target = prank.sender
    if (prank.origin) world.transaction.origin = prank.origin
  }
  if (call.caller !== prank.prankster) return
  if (prank.origin) world.transaction.origin = prank.origin
  if (isAtDepth) {
    world.warm(prank.sender)
    world.touch(prank.sender)
    call.caller = prank.sender
    prank.isUsed = true
  } else if (prank.origin && !prank.isUsed) {
    pranks[call.depth] = { ...prank, isUsed: true }
  }
}

/** Makes a cheat call count as the call that a prank or a broadcast was for. */
export function usePrank({ stateOf, peekAt }: HookContext<unknown>, depth: number): void {
  const prank = peekAt(pranks)[depth]
  if (prank) stateOf(pranks)[depth] = prank.isSingle ? undefined : { ...prank, isUsed: true }
  const { active } = peekAt(broadcasts)
  if (active?.isSingle && active.depth === depth) stateOf(broadcasts).active = undefined
}

function setsOrigin(prank: Prank | undefined): boolean {
  return prank?.origin !== undefined
}

const FORMS = [
  { name: 'prank', isSingle: true, calls: 'the next call' },
  { name: 'startPrank', isSingle: false, calls: 'every call until `stopPrank`' },
] as const

export const pranks = defineCheatcodes({
  name: 'prank',
  address: VM_ADDRESS,
  state: (): Pranks => [],
  cheats: (cheat) => [
    ...FORMS.flatMap(({ name, isSingle, calls }) => [
      cheat(
        `${name}(address msgSender)`,
        `Sets \`msg.sender\` for ${calls}.`,
        (context, [sender]) => start(context, isSingle, sender, undefined, false),
      ),
      cheat(
        `${name}(address msgSender, address txOrigin)`,
        `Sets \`msg.sender\` and \`tx.origin\` for ${calls}.`,
        (context, [sender, origin]) => start(context, isSingle, sender, origin, false),
      ),
      cheat(
        `${name}(address msgSender, bool delegateCall)`,
        `Sets \`msg.sender\` for ${calls}, delegatecalls included if asked.`,
        (context, [sender, delegates]) => start(context, isSingle, sender, undefined, delegates),
      ),
      cheat(
        `${name}(address msgSender, address txOrigin, bool delegateCall)`,
        `Sets \`msg.sender\` and \`tx.origin\` for ${calls}, delegatecalls included if asked.`,
        (context, [sender, origin, delegates]) =>
          start(context, isSingle, sender, origin, delegates),
      ),
    ]),
    cheat(
      'stopPrank()',
      'Ends the prank that was started at this call depth.',
      ({ state, call }) => {
        state[call.depth] = undefined
      },
    ),
  ],
  isActive: (state) => state.some(Boolean),
  // A prank's origin also applies when the prankster is called back.
  watchedDepth: (state) => (state.some(setsOrigin) ? EVERY_DEPTH : state.length - 1),
  ignoresCheatCalls: true,
  enter({ state, world }, call) {
    const prank = prankAt(state, call.depth)
    if (prank) apply(state, prank, world, call)
  },
  exit({ state, world }, call) {
    const prank = prankAt(state, call.depth)
    if (prank?.depth !== call.depth) return
    world.transaction.origin = prank.previousOrigin
    if (!prank.isSingle) return
    // After a pranked creation forge drops the pranks of every depth.
    if (call.isCreation) state.length = 0
    else state[call.depth] = undefined
  },
})
