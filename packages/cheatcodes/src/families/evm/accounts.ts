import {
  type Address,
  checksumAddress,
  fromHex,
  type Machine,
  toWordHex,
  type World,
  type WriteOptions,
} from '#evm'
import { addressAt, wordAt } from '../../abi/decode.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { Trail } from '../../state/trail.ts'
import { WALLET } from '../utility/wallets.ts'
import { arbitraryStorage, fillArbitrarySlot, settleSlot } from './arbitrary-storage.ts'
import { blockHistory, clearHistory, HISTORY_ADDRESS, refreshHistorySlot } from './block-history.ts'
import { expectRevert } from './expect-revert.ts'
import { storeSlot } from './slot-state.ts'

/** Forge writes balances and nonces past the journal. */
export const LASTING: WriteOptions = { onRevert: 'keep' }
const UNNOTICED: WriteOptions = { ...LASTING, leavesUntouched: true }
/** Its journal does not note the code that was there before. */
export const FLEETING: WriteOptions = { onRevert: 'clear' }

const DELEGATION_SIZE = 23

function refusePrecompile(evm: Machine, address: Address): void {
  if (!evm.isPrecompile(address)) return
  throw new CheatError(`cannot use precompile ${checksumAddress(address)} as an argument`)
}

/** Code that starts with 0xef01 must be an EIP-7702 delegation. */
function refuseMalformedDelegation(code: Uint8Array): void {
  if (code[0] !== 0xef || code[1] !== 0x01) return
  if (code.length !== DELEGATION_SIZE) {
    throw new CheatError('failed to create bytecode: Eip7702 is not 23 bytes long')
  }
  if (code[2] !== 0) {
    throw new CheatError('failed to create bytecode: Unsupported Eip7702 version.')
  }
}

function loadNonce(world: World, account: Address): bigint {
  world.warm(account)
  return world.nonce(account)
}

interface Deal {
  readonly account: Address
  readonly oldBalance: bigint
}

// Where the arguments of `load` and `store` are in their calldata.
const TARGET_AT = 16
const SLOT_AT = 36
const VALUE_AT = 68

/** Making hex of a slot, and a number of that, would take as long as the rest of the call. */
function placeIn(data: Uint8Array): { target: Address; slot: bigint } {
  return { target: addressAt(data, TARGET_AT), slot: wordAt(data, SLOT_AT) }
}

export const accounts = defineCheatcodes({
  name: 'accounts',
  address: VM_ADDRESS,
  types: [WALLET],
  state: () => ({ deals: new Trail<Deal>() }),
  cheats: (cheat) => [
    cheat(
      'deal(address account, uint256 newBalance)',
      'Sets a balance, which stays even if the calling frame reverts.',
      ({ world, state }, [account, balance]) => {
        world.warm(account)
        const oldBalance = world.balance(account)
        state.deals.push({ account, oldBalance })
        world.setBalance(account, balance, LASTING)
      },
    ),
    cheat(
      'etch(address target, bytes newRuntimeBytecode)',
      'Replaces the code of an account.',
      (context, [target, hex]) => {
        const { world, evm, settings } = context
        refusePrecompile(evm, target)
        world.warm(target)
        const code = fromHex(hex)
        refuseMalformedDelegation(code)
        if (target === HISTORY_ADDRESS && settings.rules.hasBlockHistory)
          clearHistory(context, code)
        world.setCode(target, code, FLEETING)
      },
    ),
    cheat(
      'load(address target, bytes32 slot) view returns (bytes32 data)',
      'Reads a storage slot of any account.',
      (context) => {
        const { world, evm, stateOf, settings, call } = context
        const { target, slot } = placeIn(call.data)
        if (!settings.rules.loadsFromPrecompiles) refusePrecompile(evm, target)
        if (target === HISTORY_ADDRESS) refreshHistorySlot(context, slot)
        world.warm(target)
        if (!world.isSlotWarm(target, slot)) {
          world.warmSlot(target, slot)
          const isUntouched = world.storage(target, slot) === 0n
          if (isUntouched) fillArbitrarySlot(context, stateOf(arbitraryStorage), target, slot)
        }
        return toWordHex(world.storage(target, slot))
      },
      { skipsDecoding: true },
    ),
    cheat(
      'store(address target, bytes32 slot, bytes32 value)',
      'Writes a storage slot of any account.',
      (context) => {
        const { data } = context.call
        const { target, slot } = placeIn(data)
        refusePrecompile(context.evm, target)
        storeSlot(context.world, target, slot, wordAt(data, VALUE_AT))
        if (target === HISTORY_ADDRESS) context.stateOf(blockHistory).stored.add(slot)
        if (context.settings.rules.settlesArbitrarySlots) settleSlot(context, target, slot)
      },
      { skipsDecoding: true },
    ),
    cheat(
      'getNonce(address account) view returns (uint64 nonce)',
      'Reads the nonce of an account.',
      ({ world }, [account]) => loadNonce(world, account),
    ),
    cheat(
      'getNonce(Wallet wallet) view returns (uint64 nonce)',
      'Reads the nonce of a wallet.',
      ({ world }, [wallet]) => loadNonce(world, wallet.addr),
    ),
    cheat(
      'setNonce(address account, uint64 newNonce)',
      'Raises the nonce of an account.',
      ({ world }, [account, nonce]) => {
        const current = loadNonce(world, account)
        // Even a refusal has the account stored, which brings it from a handler's fork.
        world.touch(account)
        if (nonce < current) {
          throw new CheatError(
            `new nonce (${nonce}) must be strictly equal to or higher than the ` +
              `account's current nonce (${current})`,
          )
        }
        world.setNonce(account, nonce, LASTING)
      },
    ),
    cheat(
      'setNonceUnsafe(address account, uint64 newNonce)',
      'Sets the nonce of an account, even to a lower one.',
      ({ world }, [account, nonce]) => {
        world.warm(account)
        world.setNonce(account, nonce, LASTING)
      },
    ),
    cheat(
      'resetNonce(address account)',
      'Sets the nonce to 1 for a contract and to 0 for any other account.',
      ({ world }, [account]) => {
        world.warm(account)
        world.setNonce(account, world.code(account).length > 0 ? 1n : 0n, LASTING)
      },
    ),
  ],
})

/**
 * When a transaction reverts, forge takes back every `deal` so far, those of `setUp` too. That lasts
 * for accounts that stay touched, as its sender does.
 */
export function takeBackDeals(dispatcher: Dispatcher, world: World): void {
  const { deals } = dispatcher.stateOf(accounts)
  if (deals.length === 0 || dispatcher.stateOf(expectRevert).expected) return
  const loaded = new Set(world.accessedAccounts())
  for (const { account, oldBalance } of deals.toArray().reverse()) {
    if (loaded.has(account)) world.setBalance(account, oldBalance, UNNOTICED)
  }
  dispatcher.reset(accounts)
}
