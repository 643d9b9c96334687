// The steps that programs draw from, by topic. A program takes a few topics, so that they meet often.

import { SELECTORS } from './encode.ts'
import type { AccountName, Argument, Step } from './program.ts'

export interface Dice {
  /** A whole number from 0 up to, but not including, the bound. */
  below(bound: number): number
  pick<Item>(items: readonly Item[]): Item
  /** One of the few accounts that this program is about. */
  account(): AccountName
  /** One that does not run the program's stages, and so can do without its code. */
  spareAccount(): AccountName
  /** A call or creation with a body. */
  frame(): Step
  body(): Step[]
}

type Maker = (dice: Dice) => Step | Step[]
type Draw = (dice: Dice) => Argument

const oneOf =
  (...items: Argument[]): Draw =>
  (dice) =>
    dice.pick(items)
const listOf =
  (...draws: Draw[]): Draw =>
  (dice) =>
    draws.map((draw) => draw(dice))
const account: Draw = (dice) => dice.account()
const other: Draw = (dice) => dice.spareAccount()
const slot = oneOf(0, 1)
const small = oneOf(0, 1, 2, 5)
const flag = oneOf(true, false)
const selector = oneOf(...SELECTORS, '0x11')
const output = oneOf('0x', '0x1234')
const id = oneOf(0, 0, 0, 1, 1, 2)
const node = oneOf('node')
const block = oneOf(1, 2, 3)
const hash = oneOf('tx0', 'tx1', 'tx2')

export function cheat(signature: string, ...draws: Draw[]): (dice: Dice) => Step {
  return (dice) => ({ op: 'cheat', signature, args: draws.map((draw) => draw(dice)) })
}

const inTurn =
  (...makers: Maker[]): Maker =>
  (dice) =>
    makers.flatMap((make) => make(dice))
const frame: Maker = (dice) => dice.frame()
const body: Maker = (dice) => dice.body()
const bubble: Maker = () => ({ op: 'bubble' })
const log: Maker = (dice) => ({ op: 'log', key: dice.below(2), value: dice.below(2) })
const context: Maker = () => ({ op: 'context' })

const signed =
  (op: 'broadcastRawTransaction' | 'executeTransaction'): Maker =>
  (dice) => ({
    op,
    to: dice.account(),
    value: dice.pick([0, 0, 1]),
    nonce: dice.pick([0, 0, 0, 1]),
    gasPrice: dice.pick([0, 0, 2]),
    body: dice.body(),
  })

/** What every program may do. */
export const PLAIN: readonly Maker[] = [
  (dice) => ({ op: 'sstore', key: dice.below(2), value: dice.below(3) }),
  (dice) => ({ op: 'sstore', key: dice.below(2), value: dice.below(3) }),
  (dice) => ({ op: 'sload', key: dice.below(2) }),
  (dice) => ({ op: 'account', of: dice.account() }),
]

export const TOPICS = {
  balances: [cheat('deal(address,uint256)', account, oneOf(0, 1, 100))],
  nonces: [
    cheat('setNonce(address,uint64)', account, small),
    cheat('setNonceUnsafe(address,uint64)', account, small),
    cheat('resetNonce(address)', account),
    cheat('getNonce(address)', account),
  ],
  storage: [
    cheat('store(address,bytes32,bytes32)', account, slot, small),
    cheat('load(address,bytes32)', account, slot),
  ],
  code: [
    cheat(
      'etch(address,bytes)',
      other,
      oneOf('0x', '0x00', 'interpreter', 'interpreter', 'delegation'),
    ),
  ],
  transient: [
    (dice) => ({ op: 'tstore', key: 0, value: dice.below(3) }),
    () => ({ op: 'tload', key: 0 }),
  ],
  warmth: [
    cheat('cool(address)', account),
    cheat('coolSlot(address,bytes32)', account, slot),
    cheat('warmSlot(address,bytes32)', account, slot),
  ],
  accessLists: [
    cheat('accessList((address,bytes32[])[])', listOf(listOf(account, listOf(slot)))),
    cheat('noAccessList()'),
  ],
  block: [
    cheat('warp(uint256)', small),
    cheat('roll(uint256)', small),
    cheat('fee(uint256)', small),
    cheat('chainId(uint256)', oneOf(5, 31337)),
    cheat('coinbase(address)', account),
    cheat('prevrandao(uint256)', small),
    cheat('txGasPrice(uint256)', small),
    cheat('blobhashes(bytes32[])', listOf(small)),
    cheat('blobBaseFee(uint256)', oneOf(0, 20_000_000)),
    cheat('setBlockhash(uint256,bytes32)', oneOf(1), small),
    context,
    context,
    context,
  ],
  hardforks: [
    cheat('setEvmVersion(string)', oneOf('cancun', 'prague', 'osaka')),
    cheat('getEvmVersion()'),
  ],
  pranks: [
    inTurn(cheat('prank(address)', account), frame),
    cheat('prank(address,address)', account, account),
    inTurn(cheat('prank(address,bool)', account, flag), frame),
    cheat('startPrank(address)', account),
    cheat('startPrank(address,address,bool)', account, account, flag),
    cheat('stopPrank()'),
    cheat('readCallers()'),
    context,
    context,
  ],
  broadcasts: [
    inTurn(cheat('broadcast(address)', account), frame),
    cheat('startBroadcast(address)', account),
    cheat('stopBroadcast()'),
    cheat('readCallers()'),
    context,
  ],
  mocks: [
    cheat('mockCall(address,bytes,bytes)', account, selector, output),
    cheat('mockCall(address,uint256,bytes,bytes)', account, oneOf(0, 1), selector, output),
    cheat('mockCalls(address,bytes,bytes[])', account, selector, listOf(output, output)),
    cheat('mockCallRevert(address,bytes,bytes)', account, selector, output),
    cheat('mockFunction(address,address,bytes)', account, account, oneOf(...SELECTORS)),
    cheat('clearMockedCalls()'),
  ],
  expectRevert: [
    inTurn(cheat('expectRevert()'), frame),
    inTurn(cheat('expectRevert()'), frame, bubble),
    inTurn(cheat('expectPartialRevert(bytes4)', oneOf('0xfeedc0de', '0x12345678')), frame),
    inTurn(cheat('expectRevert(address)', account), frame),
    inTurn(cheat('expectRevert(uint64)', oneOf(0, 2)), frame, frame),
    cheat('expectRevert()'),
  ],
  expectCall: [
    inTurn(cheat('expectCall(address,bytes)', account, selector), frame),
    cheat('expectCall(address,bytes,uint64)', account, selector, oneOf(0, 1, 2)),
    cheat('expectCall(address,uint256,bytes)', account, oneOf(0, 1), selector),
  ],
  expectEmit: [
    inTurn(cheat('expectEmit()'), log, frame),
    inTurn(cheat('expectEmit(address)', account), log, frame),
    inTurn(cheat('expectEmit(bool,bool,bool,bool)', flag, flag, flag, flag), log, frame),
    inTurn(cheat('expectEmit(uint64)', oneOf(0, 2)), log, frame),
    log,
    log,
    log,
    log,
  ],
  records: [
    inTurn(cheat('record()'), body, cheat('accesses(address)', account)),
    inTurn(cheat('recordLogs()'), body, cheat('getRecordedLogs()')),
    cheat('stopRecord()'),
    cheat('accesses(address)', account),
    cheat('getRecordedLogs()'),
    log,
  ],
  stateDiffs: [
    inTurn(cheat('startStateDiffRecording()'), body, cheat('stopAndReturnStateDiff()')),
    cheat('startStateDiffRecording()'),
    cheat('stopAndReturnStateDiff()'),
    cheat('getStorageAccesses()'),
    cheat('getStateDiffJson()'),
  ],
  metering: [
    inTurn(cheat('pauseGasMetering()'), body, cheat('resumeGasMetering()')),
    cheat('pauseGasMetering()'),
    cheat('resumeGasMetering()'),
    cheat('resetGasMetering()'),
    () => ({ op: 'gas' }),
  ],
  gasFigures: [
    inTurn(frame, cheat('lastCallGas()')),
    cheat('lastCallGas()'),
    inTurn(
      cheat('startSnapshotGas(string,string)', oneOf('group'), oneOf('name')),
      body,
      cheat('stopSnapshotGas()'),
    ),
  ],
  deployCode: [cheat('deployCode(string)', oneOf('Interpreter.sol:Witness'))],
  copies: [
    cheat('cloneAccount(address,address)', account, other),
    cheat('copyStorage(address,address)', account, account),
    cheat('loadAllocs(string)', oneOf('allocs.json')),
  ],
  transactions: [signed('broadcastRawTransaction'), signed('executeTransaction')],
  snapshots: [
    inTurn(cheat('snapshotState()'), body, cheat('revertToState(uint256)', id)),
    cheat('snapshotState()'),
    cheat('snapshotState()'),
    cheat('revertToState(uint256)', id),
    cheat('revertToStateAndDelete(uint256)', id),
    cheat('deleteStateSnapshot(uint256)', id),
  ],
  forks: [
    cheat('createFork(string,uint256)', node, block),
    cheat('createSelectFork(string,uint256)', node, block),
    cheat('createSelectFork(string,uint256)', node, block),
    cheat('selectFork(uint256)', id),
    cheat('selectFork(uint256)', id),
    cheat('rollFork(uint256)', block),
    cheat('rollFork(uint256,uint256)', id, block),
    cheat('activeFork()'),
    context,
  ],
  persistence: [
    cheat('makePersistent(address)', account),
    cheat('makePersistent(address)', account),
    cheat('revokePersistent(address)', other),
    cheat('isPersistent(address)', account),
    cheat('allowCheatcodes(address)', account),
  ],
  replays: [
    cheat('createSelectFork(string,bytes32)', node, hash),
    cheat('rollFork(bytes32)', hash),
    cheat('transact(bytes32)', hash),
    cheat('transact(uint256,bytes32)', id, hash),
  ],
} satisfies Record<string, readonly Maker[]>

export type Topic = keyof typeof TOPICS
