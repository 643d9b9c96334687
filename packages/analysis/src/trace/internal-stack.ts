import type { Config, Contract } from '#compiler'
import { Opcode } from '#evm'
import type { Catalog } from './catalog.ts'
import type { Declaration } from './source/declarations.ts'
import { type Instruction, isShuffle, type Place, type Program } from './source/program.ts'

/**
 * How far a source map can be trusted. The optimizer of the old pipeline keeps one copy of code
 * that occurs twice, with the places of that copy. Via IR, it also drops most places.
 */
type Fidelity = 'exact' | 'merged' | 'sparse'

function fidelityOf({ isViaIr, profile }: Contract, config: Config): Fidelity {
  if (isViaIr) return 'sparse'
  return config.optimizer || config.optimizerDetails || profile !== 'default' ? 'merged' : 'exact'
}

interface Level {
  /** The last place that ran. Undefined in code that the compiler made up. */
  place: Place | undefined
  /** False for a modifier or a function that was copied into its caller. */
  readonly wasJumpedInto: boolean
  /** The place of the last shuffle, which may be all that a statement has run so far. */
  hint?: Place
  /** A statement elsewhere whose code is running in the name of `place`. */
  standIn?: Place
  isInDoubt?: boolean
}

const COMPOUND =
  /^(\{|(if|else|for|while|do|try|catch|switch|case|default|function|modifier|constructor|fallback|receive|unchecked|assembly)\b)/

function textOf({ file, start, end }: Place): string {
  return file.text(start, end)
}

function isSameStatement(left: Place, right: Place | undefined): boolean {
  if (left.declaration !== right?.declaration) return false
  const [first, second] = left.start <= right.start ? [left, right] : [right, left]
  return !/[;{}]/.test(left.file.text(first.end, second.start))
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

/** The statement after `own` that reads the same as the one around `other`. */
function findLookalike(own: Place, other: Place): Place | undefined {
  const wanted = other.file.statementAround(other.start, other.end)
  const { end: from } = own.file.statementAround(own.start, own.start)
  const start = own.file.find(other.file, wanted, from, own.declaration.end)
  return start === undefined ? undefined : { ...own, start, end: start + wanted.end - wanted.start }
}

/** If the stand-in has come to its statement as a whole, such as a `require`, so has the level. */
function placeOf({ place, standIn }: Level): Place | undefined {
  const statementStart = ({ file, start }: Place): number =>
    file.statementAround(start, start).start
  if (!place || !standIn || standIn.start !== statementStart(standIn)) return place
  return COMPOUND.test(textOf(place)) ? place : { ...place, start: statementStart(place) }
}

/** Follows the internal functions and modifiers of one call, instruction by instruction. */
export class InternalStack {
  /** Goes up whenever the functions on the stack may have changed. */
  version = 0
  private readonly program: Program
  private readonly fidelity: Fidelity
  private readonly levels: Level[] = [{ place: undefined, wasJumpedInto: true }]
  private previousOpcode = 0

  /** Undefined for code without sources. Without a config, the catalog is that of a twin. */
  static of(code: Uint8Array, catalog: Catalog, config?: Config): InternalStack | undefined {
    const known = catalog.identify(code)
    if (!known) return undefined
    const fidelity = config ? fidelityOf(known.contract, config) : 'exact'
    return new InternalStack(catalog.program(known), fidelity)
  }

  private constructor(program: Program, fidelity: Fidelity) {
    this.program = program
    this.fidelity = fidelity
  }

  /** Whether the optimizer may have made `places` wrong. */
  get isInDoubt(): boolean {
    if (this.fidelity !== 'merged') return this.fidelity === 'sparse'
    return this.levels.some(({ isInDoubt }) => isInDoubt)
  }

  step(programCounter: number): void {
    const instruction = this.program[programCounter]
    if (!instruction) return
    if (instruction.place) this.visit(instruction, instruction.place)
    this.previousOpcode = instruction.opcode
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
    for (const place of this.levels.map(placeOf)) {
      if (!place) continue
      // Via IR, a modifier's `_` calls the body: the function then goes on, and is shown once.
      while (shown.length > 0 && textOf(shown.at(-1) as Place) === '_') shown.pop()
      const caller = shown.pop()
      const isWrapper = caller?.declaration === place.declaration && isWhole(caller)
      const isDerived = [caller, place].every((one) => one?.declaration.kind === 'constructor')
      const isOver =
        caller?.declaration.isExpression && mentions(caller, place.declaration).length === 0
      if (caller && !isWrapper && !isDerived && !isOver)
        shown.push(callSite(caller, place.declaration))
      shown.push(place)
    }
    return shown
  }

  private get top(): Level {
    return this.levels[this.levels.length - 1] as Level
  }

  private visit(instruction: Instruction, place: Place): void {
    const { opcode, jump } = instruction
    const { top } = this
    // The ends of functions, which only shuffle and jump, are shared more than any other code.
    const isVague =
      (isShuffle(opcode) && this.fidelity !== 'sparse') || (opcode === Opcode.Jump && jump !== 'i')
    if (!top.place) {
      if (opcode === Opcode.JumpDest ? isWhole(place) : !isVague) this.begin(place)
    } else if (opcode === Opcode.JumpDest && this.fidelity === 'merged') {
      this.land(instruction, place, top.place)
    } else if (isVague) {
      if (place.declaration === top.place.declaration && !top.standIn) top.hint = place
    } else if (top.standIn && isSameStatement(place, top.standIn)) {
      top.standIn = place
    } else if (place.declaration === top.place.declaration) {
      // A call that a function makes to itself may share its jump with the dispatcher's.
      if (this.fidelity === 'merged' && isWhole(place)) return
      // A statement that lent its end to another may be followed by lookalikes too.
      top.isInDoubt ||= top.standIn?.declaration === place.declaration
      Object.assign(top, { place, hint: undefined, standIn: undefined })
    } else {
      this.cross(place, top.place)
    }
  }

  private begin(place: Place): void {
    const caller = this.levels.findLast((level) => level.place)?.place
    const { declaration } = place
    if (caller && caller.declaration !== declaration && declaration.kind === 'function') {
      this.top.isInDoubt = mentions(caller, declaration).length === 0
    }
    this.top.place = place
    this.version++
  }

  /** A jump into the middle of another statement is to an end that the two share. */
  private land({ startsRevert }: Instruction, place: Place, current: Place): void {
    const { top } = this
    const hasJumped = this.previousOpcode === Opcode.Jump || this.previousOpcode === Opcode.JumpI
    if (!hasJumped || isSameStatement(place, top.standIn)) return
    if ([current, top.hint].some((one) => isSameStatement(place, one))) {
      top.standIn = undefined
    } else if (COMPOUND.test(textOf(place))) {
      top.isInDoubt ||= startsRevert
    } else if (!this.isReturn(place)) {
      const hasMovedOn =
        top.hint && top.hint.start > current.start && !COMPOUND.test(textOf(top.hint))
      Object.assign(top, {
        place: hasMovedOn ? top.hint : current,
        hint: undefined,
        standIn: place,
      })
    }
  }

  /** The optimizer drops the mark from the jump that leaves a function whose start it has inlined. */
  private isReturn(place: Place): boolean {
    const { place: caller, hint } = this.levels[this.levelOf(place)] ?? {}
    return caller !== this.top.place && [caller, hint].some((one) => isSameStatement(place, one))
  }

  /** Moves to another function without a jump that says so. */
  private cross(place: Place, current: Place): void {
    const { top } = this
    const own = this.levelOf(place)
    if (own >= 0) {
      this.cut(own + 1)
      Object.assign(this.top, { place, hint: undefined, standIn: undefined })
      return
    }
    const { declaration } = place
    const caller = this.levels.findLastIndex(
      (level) => level.place && mentions(level.place, declaration).length > 0,
    )
    if (caller < 0 && declaration.kind !== 'constructor' && this.fidelity === 'merged') {
      const lookalike = findLookalike(current, place)
      Object.assign(top, { place: lookalike ?? current, standIn: place })
      top.isInDoubt ||= !lookalike
      return
    }
    if (caller >= 0) this.cut(caller + 1)
    this.levels.push({ place, wasJumpedInto: false })
    this.version++
  }

  private levelOf({ declaration }: Place): number {
    return this.levels.findLastIndex((level) => level.place?.declaration === declaration)
  }

  private cut(length: number): void {
    if (length >= this.levels.length) return
    this.levels.length = length
    this.version++
  }
}
