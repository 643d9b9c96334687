// The stack of frames. A plain call, which nothing watches, starts and returns here. The host deals
// with every other message, and with the end of every frame that fails.

import {
  CALLEE_MASK,
  EXIT_PAUSE,
  EXIT_RETURNED,
  FRAMES_START,
  HAS_LAST_CALL,
  ISOLATED_CALL,
  ISOLATES_CALLS,
  LAST_CALL,
  LOG_COUNT,
  MAX_CALL_DEPTH,
  MEMORY_LIMIT,
  REVISION_BERLIN,
  RUNNING_FRAME,
  WATCHED_CALLEES,
  WATCHED_DEPTH,
  WATCHES_CALLEES,
} from '../src/engine/wasm/protocol'
import { CHEAT_ADDRESS, PRECOMPILE, SPACE } from '../src/state/protocol'
import { accountAt } from './accounts'
import { Frame } from './frame'
import { isolateCall, placeCode, settleCall } from './host'
import { interpret } from './interpreter'
import { SCRATCH_WORD } from './layout'
import { copyBytes } from './memory'
import { Op } from './opcodes'
import { presentRevision, revision } from './rules'
import { touch, transfer, useCode } from './state/access'
import { journalLength } from './state/journal'
import { CodeRecord, StateRecord } from './state/record'
import { Region } from './state/region'
import { generation } from './translator'
import { Word } from './word'

/** Returning to the host lets deadlines be checked, also in a loop of short calls. */
const SWITCHES_BETWEEN_PAUSES = 1024

function runningFrame(): Frame {
  return load<Frame>(RUNNING_FRAME)
}

/** Runs until the host is needed, and returns the opcode or reason that the running frame stopped with. */
export function run(isStepping: bool): i32 {
  for (let switches = 0; switches < SWITCHES_BETWEEN_PAUSES; switches++) {
    const frame = runningFrame()
    if (frame.generation !== generation || frame.revision !== revision) findCode(frame)
    const exit = interpret(frame, isStepping)
    if (exit === Op.Stop || exit === Op.Return) {
      if (!endsPlainly(frame)) return exit
      if (exit === Op.Stop) frame.dataSize = 0
      finishPlainly(frame)
      if (frame.parent === 0) return EXIT_RETURNED
    } else if (!isCall(exit) || !startPlainCall(frame, exit)) return exit
  }
  return EXIT_PAUSE
}

function isCall(exit: i32): bool {
  return (
    exit === Op.Call || exit === Op.StaticCall || exit === Op.DelegateCall || exit === Op.CallCode
  )
}

function findCode(frame: Frame): void {
  const code = CodeRecord.at(frame.codeId)
  if (frame.codeId === 0 || code.generation !== generation || frame.revision !== revision) {
    placeCode()
    // Init code has no record.
    if (frame.codeId !== 0) {
      code.start = frame.code
      code.blockTable = frame.blockTable
      code.generation = generation
    }
  } else {
    frame.code = code.start
    frame.blockTable = code.blockTable
  }
  frame.generation = generation
}

/**
 * Lays a frame out above the running one, after room for `dataSize` bytes of calldata, and makes it
 * the running one. Its gas, value and code are left to fill in.
 */
function openFrame(accountId: u32, callerId: u32, dataSize: u32): Frame {
  const parent = runningFrame()
  const isFirst = parent.address === 0
  const free: usize = isFirst ? usize(FRAMES_START) : parent.stackBase + parent.memorySize
  const frame = changetype<Frame>(free + ((dataSize + 31) & ~31))
  Region.frames.reach(u32(frame.stackBase - FRAMES_START))
  frame.parent = parent.address
  frame.level = isFirst ? 0 : parent.level + 1
  frame.memoryLimit = isFirst
    ? load<u32>(MEMORY_LIMIT)
    : parent.memoryLimit - min(parent.memoryLimit, parent.memorySize)
  // A hook's own call leaves the data that the frame may still read.
  frame.returnDataAt = isFirst ? 0 : parent.returnDataAt + parent.returnDataSize
  frame.returnDataSize = 0
  frame.callData = free
  frame.callDataSize = dataSize
  frame.heldGas = 0
  frame.refund = 0
  frame.programCounter = 0
  frame.stackTop = frame.stackBase
  frame.memorySize = 0
  frame.plainOpcode = 0
  frame.generation = 0
  frame.revision = presentRevision
  frame.accountId = accountId
  frame.callerId = callerId
  frame.recipient.set(StateRecord.at(accountId).key)
  frame.caller.set(StateRecord.at(callerId).key)
  store<Frame>(RUNNING_FRAME, frame)
  return frame
}

/**
 * Opens the frame of the host's message, and returns where its calldata goes. Its value starts as
 * zero. Without a source, it runs `size` bytes of init code. Returns zero if the source has no code.
 */
export function openMessage(
  accountId: u32,
  callerId: u32,
  sourceId: u32,
  size: u32,
  depth: i32,
  isStatic: bool,
  gasLimit: u64,
): usize {
  const isCreation = sourceId === 0
  const codeId = isCreation ? 0 : codeToRun(StateRecord.at(sourceId))
  const codeSize = isCreation ? size : CodeRecord.at(codeId).size
  if (codeSize === 0) return 0
  const frame = openFrame(accountId, callerId, isCreation ? 0 : size)
  frame.depth = depth
  frame.isStatic = u32(isStatic)
  frame.gasLimit = gasLimit
  frame.gasLeft = gasLimit
  frame.value.setSmall(0)
  frame.codeAccountId = isCreation ? accountId : sourceId
  frame.codeId = codeId
  frame.codeSize = codeSize
  return frame.callData
}

/** Does the same for a transaction's own call, which has no value. Returns zero if it is no plain one. */
export function openPlainMessage(accountId: u32, callerId: u32, size: u32, gasLimit: u64): usize {
  const account = StateRecord.at(accountId)
  if (isWatched(account)) return 0
  const dataAt = openMessage(accountId, callerId, accountId, size, 0, false, gasLimit)
  if (dataAt === 0) return 0
  runningFrame().plainOpcode = Op.Call
  if (accountId !== callerId) touch(StateRecord.at(accountId))
  return dataAt
}

function codeToRun(source: StateRecord): u32 {
  useCode(source)
  if (source.code.isDelegation === 0 || presentRevision < REVISION_BERLIN) return source.codeId
  const delegate = accountAt(source.code.delegate)
  useCode(delegate)
  return delegate.codeId
}

/** Leaves a transfer that would fail to the host. */
function canSend(from: StateRecord, to: StateRecord, value: Word): bool {
  const sum = Word.at(SCRATCH_WORD)
  sum.setSum(to.value, value)
  return !from.value.isLessThan(value) && !sum.isLessThan(value)
}

function isWatched(callee: StateRecord): bool {
  if ((callee.local.traits & (PRECOMPILE | CHEAT_ADDRESS)) !== 0) return true
  const bit = u32(callee.key.limb0) & CALLEE_MASK
  const bits = u32(load<u8>(bit >> 3, WATCHED_CALLEES))
  return load<bool>(WATCHES_CALLEES) && (bits & (1 << (bit & 7))) !== 0
}

function isPlainCall(parent: Frame): bool {
  const callee = StateRecord.at(parent.calleeId)
  return (
    (parent.dataSize === 0 || callee.code.size !== 0) &&
    parent.depth >= load<i32>(WATCHED_DEPTH) &&
    parent.depth < MAX_CALL_DEPTH &&
    !isWatched(callee) &&
    (parent.childValue.isZero || canSend(parent.account, callee, parent.childValue))
  )
}

function startPlainCall(parent: Frame, opcode: i32): bool {
  if (!isPlainCall(parent)) return false
  const plainOpcode =
    parent.depth === 0 && load<bool>(ISOLATES_CALLS) ? isolateCall(opcode) : opcode
  if (plainOpcode === 0) return false
  const callee = StateRecord.at(parent.calleeId)
  const value = parent.childValue
  const checkpoint = journalLength()
  const isDelegated = opcode === Op.DelegateCall
  const account = isDelegated || opcode === Op.CallCode ? parent.account : callee
  if (account !== parent.account) {
    if (!value.isZero) touch(parent.account)
    touch(account)
    if (!value.isZero) transfer(parent.account, account, value)
  }
  const codeId = StateRecord.at(parent.codeSourceId).codeId
  const frame = openFrame(account.id, isDelegated ? parent.callerId : parent.accountId, 0)
  frame.plainOpcode = plainOpcode
  frame.checkpoint = checkpoint
  frame.logCount = load<u32>(LOG_COUNT)
  frame.depth = parent.depth + 1
  frame.isStatic = parent.isStatic | u32(opcode === Op.StaticCall)
  frame.gasLimit = parent.childGas
  frame.gasLeft = parent.childGas
  frame.value.set(isDelegated ? parent.value : value)
  // It reads its data straight from its caller's memory.
  frame.callData = parent.dataStart
  frame.callDataSize = parent.dataSize
  frame.codeAccountId = parent.calleeId
  frame.codeId = codeId
  frame.codeSize = CodeRecord.at(codeId).size
  if (frame.codeSize === 0) {
    frame.dataSize = 0
    finishPlainly(frame)
  }
  return true
}

/** A cheatcode in the call may have begun to watch, or have selected another fork. */
function endsPlainly(frame: Frame): bool {
  return (
    frame.plainOpcode !== 0 &&
    frame.depth > load<i32>(WATCHED_DEPTH) &&
    (frame.parent === 0 || changetype<Frame>(frame.parent).account.space === load<u32>(SPACE))
  )
}

/** It leaves the frame of a transaction's own call open. */
function finishPlainly(frame: Frame): void {
  if (frame.plainOpcode === ISOLATED_CALL) settleCall()
  store<u32>(HAS_LAST_CALL, 1)
  store<u64>(LAST_CALL, frame.gasLimit)
  store<u64>(LAST_CALL, frame.gasLeft, 8)
  store<i64>(LAST_CALL, frame.refund, 16)
  if (frame.parent === 0) return
  store<usize>(RUNNING_FRAME, frame.parent)
  runningFrame().refund += frame.refund
  if (frame.dataSize !== 0) {
    copyBytes(reserveReturnData(frame.dataSize), frame.dataStart, frame.dataSize)
  }
  resume(frame.gasLeft, true)
}

/** Returns where to put what the running frame's call has returned. */
export function reserveReturnData(size: u32): usize {
  const frame = runningFrame()
  frame.returnDataSize = size
  Region.returnData.size = frame.returnDataAt
  return Region.returnData.take(size)
}

/** Makes the running frame go on after its call or creation. */
export function resume(unusedGas: u64, hasSucceeded: bool): void {
  const frame = runningFrame()
  copyBytes(frame.outputStart, frame.returnData, min(frame.outputSize, frame.returnDataSize))
  frame.gasLeft += unusedGas
  frame.top.limb0 = u64(hasSucceeded)
  frame.programCounter++
}
