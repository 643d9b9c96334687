import { selectorOf } from '#cheatcodes'
import type { Call, Inspector, Outcome, World } from '#evm'
import { codeOf } from '../trace/catalog.ts'

const STATUSES: readonly Outcome['status'][] = ['success', 'revert', 'halt']

/** Notes a transaction's calls, to tell whether two runs of it went the same way. */
export class Course implements Inspector {
  readonly codes = new Set<Uint8Array>()
  /** Those that ran out of gas. A twin, which needs more, stops sooner. */
  readonly exhaustedCodes = new Set<Uint8Array>()
  /** A hash of each call's depth, function and ending. */
  fingerprint = 0
  private readonly world: World

  constructor(world: World) {
    this.world = world
  }

  exit(call: Call, { status, reason, output }: Outcome): undefined {
    if (call.isCheat) return
    const code = codeOf(this.world, call)
    this.codes.add(code)
    if (reason === 'OutOfGas' || reason?.endsWith('OOG')) this.exhaustedCodes.add(code)
    const selector = call.isCreation ? -1 : (selectorOf(call.data) ?? 0)
    const error = status === 'revert' ? (selectorOf(output) ?? 0) : 0
    for (const part of [call.depth, selector, STATUSES.indexOf(status), error]) {
      this.fingerprint = (Math.imul(this.fingerprint, 0x01000193) + part + 1) | 0
    }
  }
}
