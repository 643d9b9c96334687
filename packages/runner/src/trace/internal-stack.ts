import type { Declaration } from './source/declarations.ts'
import {
  type Instruction,
  isShuffle,
  JUMP,
  JUMPDEST,
  type Place,
  type Program,
} from './source/program.ts'

interface Level {
  /** The last place that ran. Undefined in code that the compiler made up. */
  place: Place | undefined
  /** False for a modifier or a function that was copied into its caller. */
  readonly wasJumpedInto: boolean
}

function overlaps(left: Place, right: Place): boolean {
  return left.file === right.file && left.start < right.end && right.start < left.end
}

function mentions({ file, declaration }: Place, { name }: Declaration): readonly number[] {
  return file.mentions(declaration, name)
}

function isWhole({ start, end, declaration }: Place): boolean {
  return start === declaration.start && end === declaration.end
}

/** Where the caller names the callee. The last place that ran may be before that, or around it. */
function callSite(caller: Place, callee: Declaration): Place {
  const offsets = mentions(caller, callee)
  const isExact = !isWhole(caller) && offsets.some((at) => caller.start <= at && at < caller.end)
  if (isExact) return caller
  const isInHeader = callee.kind === 'modifier'
  const start = offsets.find((at) => isInHeader || at >= caller.start) ?? caller.start
  return { ...caller, start }
}

/** Follows the internal functions and modifiers of one call, instruction by instruction. */
export class InternalStack {
  /** Set on meeting code that the optimizer may have merged with its like from elsewhere. */
  hasMetSharedCode = false
  /** Goes up whenever the functions on the stack may have changed. */
  version = 0
  private readonly program: Program
  private readonly trustsShuffles: boolean
  private readonly levels: Level[] = [{ place: undefined, wasJumpedInto: true }]
  private isPinned = false

  /** Optimised via-IR code has so few places that those of shuffles are better than none. */
  constructor(program: Program, trustsShuffles: boolean) {
    this.program = program
    this.trustsShuffles = trustsShuffles
  }

  step(programCounter: number): void {
    const instruction = this.program[programCounter]
    if (!instruction || this.isPinned) return
    if (instruction.place) this.visit(instruction, instruction.place)
    if (instruction.jump === 'i') this.levels.push({ place: undefined, wasJumpedInto: true })
    if (instruction.jump === 'o') {
      this.cut(
        Math.max(
          1,
          this.levels.findLastIndex((level) => level.wasJumpedInto),
        ),
      )
    }
  }

  /** Where each function stands, outermost first. */
  places(): Place[] {
    const shown: Place[] = []
    for (const { place } of this.levels) {
      if (!place) continue
      // Via IR, a modifier's `_` calls the body: the function then goes on, and is shown once.
      const isPlaceholder = ({ file, start, end }: Place): boolean => file.text(start, end) === '_'
      while (shown.length > 0 && isPlaceholder(shown.at(-1) as Place)) shown.pop()
      const caller = shown.pop()
      const isWrapper = caller?.declaration === place.declaration && isWhole(caller)
      const isDerived = [caller, place].every((one) => one?.declaration.kind === 'constructor')
      if (caller && !isWrapper && !isDerived) shown.push(callSite(caller, place.declaration))
      shown.push(place)
    }
    return shown
  }

  private get top(): Level {
    return this.levels[this.levels.length - 1] as Level
  }

  private visit({ opcode, jump, startsRevert }: Instruction, place: Place): void {
    const { top } = this
    const current = top.place
    if (!current) {
      if (opcode === JUMPDEST ? isWhole(place) : !this.isVague(opcode, jump)) this.begin(place)
    } else if (startsRevert && !overlaps(current, place)) {
      // Like reverts share one copy, which has the place of just one of them.
      this.isPinned = true
      this.hasMetSharedCode ||= !/^(require|assert|revert)\b/.test(
        current.file.text(current.start, current.end),
      )
    } else if (!this.isVague(opcode, jump)) {
      if (current.declaration === place.declaration) top.place = place
      else this.cross(place)
    }
  }

  /** The ends of functions, which only shuffle and jump, are shared more than any other code. */
  private isVague(opcode: number, jump: Instruction['jump']): boolean {
    return (isShuffle(opcode) && !this.trustsShuffles) || (opcode === JUMP && jump !== 'i')
  }

  private begin(place: Place): void {
    const caller = this.levels.findLast((level) => level.place)?.place
    const { declaration } = place
    if (caller && caller.declaration !== declaration && declaration.kind === 'function') {
      this.hasMetSharedCode ||= mentions(caller, declaration).length === 0
    }
    this.top.place = place
    this.version++
  }

  /** Moves to another function without a jump that says so. */
  private cross(place: Place): void {
    const { declaration } = place
    const own = this.levels.findLastIndex((level) => level.place?.declaration === declaration)
    if (own >= 0) {
      this.cut(own + 1)
      this.top.place = place
      return
    }
    const caller = this.levels.findLastIndex(
      (level) => level.place && mentions(level.place, declaration).length > 0,
    )
    if (caller >= 0) this.cut(caller + 1)
    else this.hasMetSharedCode ||= declaration.kind !== 'constructor'
    this.levels.push({ place, wasJumpedInto: false })
    this.version++
  }

  private cut(length: number): void {
    if (length >= this.levels.length) return
    this.levels.length = length
    this.version++
  }
}
