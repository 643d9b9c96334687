import {
  type Address,
  andFinally,
  andThen,
  type Chain,
  type Frame,
  type MaybePromise,
  Opcode,
  type Subscription,
  toAddress,
} from '#evm'
import { type Blame, isSameCall } from './blame.ts'
import { CallRecorder, type RecordedCall } from './call-recorder.ts'
import { codeAt } from './catalog.ts'
import type { InternalStack } from './internal-stack.ts'
import type { Place } from './source/program.ts'

/** A step costs some fifty times as much as running the instruction does. */
const MAX_STEPS = 30_000_000
/** A call that has used up its gas after this many is in a loop, and any turn of it will do. */
const MAX_STEPS_OUT_OF_GAS = 1_000_000
/** Solidity reverts within so many instructions of finding that a callee has no code. */
const CODE_CHECK_STEPS = 12

export type OpenStack = (code: Uint8Array) => InternalStack | undefined

/** One replay with the step hook on, though only inside the blamed calls. */
export class Walk {
  /** Where each blamed call stood, outermost function first. Empty where that is unknown. */
  readonly places: Place[][] = []
  /** What ran in them, which a hook may have put in place of the callee's own code. */
  readonly codes: Uint8Array[] = []
  isCutShort = false
  isInDoubt = false
  /** An account without code that the innermost call was about to call when it gave up. */
  emptyCallee: Address | undefined
  private readonly chain: Chain
  private readonly blamed: readonly RecordedCall[]
  private readonly followed: readonly RecordedCall[]
  private readonly openStack: OpenStack
  private readonly stacks = new Map<RecordedCall, InternalStack | undefined>()
  private readonly recorder: CallRecorder
  private readonly stepping: Subscription
  private readonly isOutOfGas: boolean
  private steps = 0
  private lastCheck: { address: Address; step: number } | undefined

  /** Undefined if the replay takes another course than the one that was blamed. */
  static take(
    chain: Chain,
    blame: Blame,
    openStack: OpenStack,
    replay: () => MaybePromise<unknown>,
  ): MaybePromise<Walk | undefined> {
    const walk = new Walk(chain, blame, openStack)
    const { recorder, stepping } = walk
    const watching = chain.inspectors.watch({
      enter: () => void walk.enter(recorder.current as RecordedCall),
      exit: () => void walk.exit(recorder.current as RecordedCall),
    })
    const replaying = andFinally(replay, () => {
      for (const stop of [watching.remove, stepping.remove, recorder.stop]) stop()
    })
    return andThen(replaying, () =>
      blame.calls.every((call) => isSameCall(call, recorder.calls[call.index])) ? walk : undefined,
    )
  }

  private constructor(chain: Chain, { calls, endsAtCaller }: Blame, openStack: OpenStack) {
    this.chain = chain
    this.blamed = calls
    this.followed = endsAtCaller ? calls.slice(0, -1) : calls
    this.openStack = openStack
    this.isOutOfGas = calls.at(-1)?.outcome.reason === 'OutOfGas'
    this.recorder = new CallRecorder(chain)
    this.stepping = chain.inspectors.watch({ step: (frame) => void this.step(frame) })
  }

  private enter(call: RecordedCall): void {
    const level = this.blamed.findIndex(({ index }) => index === call.index)
    if (level > 0) this.settle(level - 1, call.parent as RecordedCall)
    this.focus(call)
  }

  private exit(call: RecordedCall): void {
    if (call.index === this.followed.at(-1)?.index) {
      this.settle(this.followed.length - 1, call)
      const { address, step = -Infinity } = this.lastCheck ?? {}
      if (this.steps - step <= CODE_CHECK_STEPS) this.emptyCallee = address
    }
    this.focus(call.parent)
  }

  private step(frame: Frame): void {
    const call = this.recorder.current as RecordedCall
    if (!this.stacks.has(call)) {
      this.stacks.set(call, this.openStack(frame.code))
      this.codes.push(frame.code)
    }
    this.stacks.get(call)?.step(frame.programCounter)
    if (frame.opcode === Opcode.ExtCodeSize && frame.stackSize > 0) {
      const address = toAddress(frame.peek(0))
      const isEmpty = codeAt(this.chain.world, address).length === 0
      this.lastCheck = isEmpty ? { address, step: this.steps } : undefined
    }
    const isInLoop = this.isOutOfGas && call.index === this.blamed.at(-1)?.index
    if (++this.steps < (isInLoop ? MAX_STEPS_OUT_OF_GAS : MAX_STEPS)) return
    if (isInLoop) this.settle(this.followed.length - 1, call)
    this.isCutShort = true
    this.stepping.setActive(false)
  }

  private settle(level: number, call: RecordedCall): void {
    const stack = this.isCutShort ? undefined : this.stacks.get(call)
    this.places[level] ??= stack?.places() ?? []
    this.isInDoubt ||= stack?.isInDoubt ?? false
  }

  private focus(call: RecordedCall | undefined): void {
    const level = this.followed.findIndex(({ index }) => index === call?.index)
    this.stepping.setActive(level >= 0 && !this.places[level] && !this.isCutShort)
  }
}
