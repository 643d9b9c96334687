import type { Fuzzer } from '../fuzzer.ts'
import { DISCOVERY } from '../guidance/guide.ts'
import { mutate } from '../mutation.ts'
import { type Scalar, scalar, type Value, wrap } from '../shapes.ts'
import type { Leads } from './leads.ts'
import { withReturnedValue } from './returned.ts'
import type { Senders } from './senders.ts'
import type { Checkpoint } from './stage.ts'
import { type Action, SENDER, type Step, type StepInput } from './steps.ts'

const MAX_ACTORS = 5
const MAX_CORPUS = 32
const MAX_OPENINGS = 24
const OPENING_PERCENT = 40
/** An opening leaves at least a quarter of a sequence for what is new. */
const MAX_OPENING_SHARE = 0.75
const LEAD_PERCENT = 30
const RETURNED_PERCENT = 20
const HASTY_SEQUENCE_PERCENT = 40
const HASTY_CALL_PERCENT = 80
const SWARM_PERCENT = 40
/** A swarm has half of the functions, or about this many if that is fewer. */
const SWARM_SIZES = [4, 8, 16, Infinity]
const CORPUS_PERCENT = 20
const REPEAT_PERCENT = 10
/** Up to about 9,400 ether. */
const USUAL_VALUE = scalar('number', 73)
const USUAL_VALUE_PERCENT = 98
const MAX_DRAWS = 64
const MAX_DISCARDS_IN_A_ROW = 64

/** A step that a sequence has kept. It is notable if it, or a step like it, showed something new. */
export interface Entry extends Step {
  readonly isNotable: boolean
}

export interface PlannerParts {
  fuzzer: Fuzzer
  senders: Senders
  player: { readonly here: Checkpoint }
  leads: Leads | undefined
  depth: number
  /** If set, no sequence is held to only some of the functions. */
  usesAllActions: boolean
}

/** Chooses the calls of sequences, and learns from those that showed something new. */
export class Planner {
  /** Whether the last step owes nothing to earlier calls. */
  isFresh = true
  /** Whether it was chosen in advance. */
  isFollowingPlan = false
  private readonly fuzzer: Fuzzer
  private readonly senders: Senders
  private readonly player: PlannerParts['player']
  private readonly leads: Leads | undefined
  private readonly depth: number
  private readonly usesAllActions: boolean
  /** Starts of sequences that led somewhere new. */
  private readonly openings: (readonly Entry[])[] = []
  /** The rest of this sequence's opening, or of a plan. The last step is next. */
  private queue: Step[] = []
  /** Whether each action is left out of this sequence. */
  private benched: Map<Action, boolean> | undefined = undefined
  /** Whether little time passes in this sequence. Uniform delays never put two calls in one block. */
  private isHasty = false
  private hasPlanned = false
  private swarmSize = Infinity
  private last: Action | undefined = undefined
  private discardsInARow = 0

  constructor({ fuzzer, senders, player, leads, depth, usesAllActions }: PlannerParts) {
    this.fuzzer = fuzzer
    this.senders = senders
    this.player = player
    this.leads = leads
    this.depth = depth
    this.usesAllActions = usesAllActions
  }

  startSequence(): void {
    const { random, generator, dictionary, guide } = this.fuzzer
    dictionary.forgetRecent()
    this.last = undefined
    this.choosePace()
    const opening = guide && random.chance(OPENING_PERCENT) ? this.opening() : []
    this.queue = opening.toReversed()
    // Leaving functions out lets the others pile up state that those would keep undoing.
    const isSwarm = guide && !this.usesAllActions && random.chance(SWARM_PERCENT)
    // The first sequence may be the only one, and no function should then go uncalled.
    this.benched = isSwarm && this.hasPlanned ? new Map() : undefined
    this.hasPlanned = true
    this.swarmSize = random.pick(SWARM_SIZES)

    generator.actors = this.senders.targeted
    if (generator.actors.length > 0) return
    const actors = new Set(opening.slice(-MAX_ACTORS).map(({ input }) => input[1]))
    for (let count = 1 + random.below(MAX_ACTORS); count > 0; count--) actors.add(this.sender())
    generator.actors = [...actors]
  }

  choosePace(): void {
    this.isHasty = this.fuzzer.random.chance(HASTY_SEQUENCE_PERCENT)
  }

  next(): Step {
    const { actions } = this.player.here
    this.isFresh = false
    this.isFollowingPlan = true
    for (let step = this.queue.pop(); step; step = this.queue.pop()) {
      if (actions.includes(step.action)) return step
    }
    this.isFollowingPlan = false
    this.last = this.action(actions)
    const known = this.fromCorpus(this.last)
    this.isFresh = !known
    return known ?? this.fresh(this.last)
  }

  /** Makes these the next steps. */
  plan(steps: readonly Step[]): void {
    this.queue.push(...steps.toReversed())
  }

  stepFor(action: Action): Step {
    return this.fromCorpus(action) ?? this.fresh(action)
  }

  fresh(action: Action): Step {
    const { random, generator } = this.fuzzer
    const { returned } = this.player.here
    const shapes = action.shape.members as readonly Scalar[]
    const isSoon = this.isHasty && random.chance(HASTY_CALL_PERCENT)
    const draw = (index: number, isSmall = false): bigint => {
      const shape = shapes[index] as Scalar
      if (shape.max === 0n) return 0n
      return wrap(shape, random.bits(isSmall ? random.below(3) : 48))
    }
    const ether = (): Value =>
      generator.value(random.chance(USUAL_VALUE_PERCENT) ? USUAL_VALUE : (shapes[5] as Scalar))
    let args = generator.input(action.parameters, action.fixtures)
    if (returned && random.chance(RETURNED_PERCENT))
      args = withReturnedValue(generator, action, args, returned)
    const value = random.chance(action.payingPercent) ? (ether() as bigint) : 0n
    return {
      action,
      input: [args, this.sender(), draw(2, isSoon), draw(3, isSoon), draw(4), value],
    }
  }

  /** Takes note of a call that was made, whether or not the sequence keeps it. */
  learn({ action: { corpus }, input }: Step, news: number): void {
    if (!(news & DISCOVERY)) return
    if (corpus.length < MAX_CORPUS) corpus.push(input)
    else corpus[this.fuzzer.random.below(MAX_CORPUS)] = input
  }

  /** The functions that are left out may be the only ones whose assumptions can be met. */
  noteEnding(isDiscarded: boolean): void {
    this.discardsInARow = isDiscarded ? this.discardsInARow + 1 : 0
    if (this.discardsInARow >= MAX_DISCARDS_IN_A_ROW) this.benched = undefined
  }

  /** Lets later calls use the arguments of one that the sequence has kept. */
  remember(input: StepInput): void {
    for (const value of input[0])
      if (typeof value === 'bigint' && value > 0n) this.fuzzer.dictionary.addRecent(value)
  }

  keepOpening(entries: readonly Entry[]): void {
    const { openings } = this
    openings.push(entries)
    if (openings.length > MAX_OPENINGS)
      openings.splice(this.fuzzer.random.below(MAX_OPENINGS / 2), 1)
  }

  /** Most calls of an opening played no part in where it led, so some are left out. */
  private opening(): readonly Step[] {
    const { random } = this.fuzzer
    if (random.chance(LEAD_PERCENT)) return this.leads?.pick(random)?.steps ?? []
    const { length } = this.openings
    let entries = this.openings[Math.max(random.below(length), random.below(length))] ?? []
    const choice = random.below(4)
    if (choice === 0) entries = entries.filter(({ isNotable }) => isNotable)
    if (choice === 1 && entries.length > 0) {
      const dropped = random.pick(entries).action
      entries = entries.filter(({ action, isNotable }) => isNotable || action !== dropped)
    }
    const keptPercent = (100 * this.depth * MAX_OPENING_SHARE) / entries.length
    return entries.filter(({ isNotable }) => isNotable || random.chance(keptPercent))
  }

  private fromCorpus(action: Action): Step | undefined {
    const { random, generator } = this.fuzzer
    if (action.corpus.length === 0 || !random.chance(CORPUS_PERCENT)) return undefined
    const input = random.pick(action.corpus)
    const args = random.chance(30) ? mutate(generator, action.parameters, input[0]) : input[0]
    const sender = random.chance(50) ? input[1] : this.sender()
    return { action, input: [args, sender, input[2], input[3], input[4], input[5]] }
  }

  private action(actions: readonly Action[]): Action {
    const { random } = this.fuzzer
    const { benched, last } = this
    if (last && !this.usesAllActions && random.chance(REPEAT_PERCENT) && actions.includes(last))
      return last
    const keptPercent = Math.min(50, (100 * this.swarmSize) / actions.length)
    // A few draws find one that plays, unless nearly all are benched.
    for (let draws = 0; ; draws++) {
      const action = random.pick(actions)
      if (!benched || draws === MAX_DRAWS) return action
      if (!benched.has(action)) benched.set(action, !random.chance(keptPercent))
      if (!benched.get(action)) return action
    }
  }

  private sender(): bigint {
    const { random, generator } = this.fuzzer
    const { targeted, allows } = this.senders
    if (targeted.length > 0) return random.pick(targeted)
    if (generator.actors.length > 0 && random.chance(50)) return random.pick(generator.actors)
    let sender = generator.value(SENDER) as bigint
    while (!allows(sender)) sender = random.bits(160)
    return sender
  }
}
