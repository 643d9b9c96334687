import type { Address, Answer, Call, World } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { revertWith } from './calls.ts'

export interface Broadcast {
  readonly signer: Address
  /** The contract that asked for the broadcast. Only its calls are changed. */
  readonly broadcaster: Address
  readonly previousOrigin: Address
  readonly depth: number
  readonly isSingle: boolean
  /** Set by `deployCode`, whose creation is one level deeper than the broadcast. */
  coversNextCreation: boolean
}

/** The next transaction, as far as it has been put together. */
export interface BroadcastState {
  active: Broadcast | undefined
  delegations: { readonly authority: Address; readonly nonce: bigint }[]
  hasBlob: boolean
}

function enterCreation(broadcast: Broadcast, world: World, call: Call): void {
  world.warm(broadcast.signer)
  world.transaction.origin = broadcast.signer
  if (call.depth !== broadcast.depth && !broadcast.coversNextCreation) return
  broadcast.coversNextCreation = false
  call.caller = broadcast.signer
}

function sendTransaction(
  { state, world, settings }: HookContext<BroadcastState>,
  signer: Address,
): Answer | undefined {
  const { delegations, hasBlob } = state
  state.delegations = []
  state.hasBlob = false
  world.warm(signer)
  if (hasBlob && delegations.length > 0) {
    return revertWith(
      'both delegation and blob are active; `attachBlob` and `attachDelegation` are not compatible',
    )
  }
  const ownDelegations = delegations.filter(({ authority }) => authority === signer).length
  // An isolated call raises its sender's nonce itself.
  const raise = ownDelegations + (settings.isolatesCalls ? 0 : 1)
  world.setNonce(signer, world.nonce(signer) + BigInt(raise), {
    onRevert: 'keep',
    leavesUntouched: true,
  })
  return undefined
}

/** Makes calls look like transactions of the signer. A test sends nothing anywhere. */
export const broadcasts = defineCheatcodes({
  name: 'broadcast',
  address: VM_ADDRESS,
  state: (): BroadcastState => ({ active: undefined, delegations: [], hasBlob: false }),
  isActive: (state) => state.active !== undefined,
  enter(context, call) {
    const { state, world } = context
    const { active } = state
    if (!active || call.caller !== active.broadcaster || call.depth < active.depth) return undefined
    if (call.isCreation) return enterCreation(active, world, call)
    if (call.depth !== active.depth) return undefined
    world.transaction.origin = active.signer
    call.caller = active.signer
    if (!call.isStatic) return sendTransaction(context, active.signer)
    if (!active.isSingle) return undefined
    return revertWith(
      '`staticcall`s are not allowed after `broadcast`; use `startBroadcast` instead',
    )
  },
  ignoresCheatCalls: true,
  exit({ state, world }, call) {
    const { active } = state
    if (active?.depth !== call.depth) return
    world.transaction.origin = active.previousOrigin
    if (active.isSingle) state.active = undefined
  },
})
