import { type Frame, Opcode } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes, type HookContext } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { requireLastCall, requireLastFrame } from './last-call.ts'

interface Section {
  readonly group: string
  readonly name: string
  /** The depth of the frames whose gas counts. */
  readonly depth: number
}

interface State {
  /** By group, then by name. */
  readonly values: Map<string, Map<string, bigint>>
  section: Section | undefined
}

interface Meter {
  isStepping: boolean
  depth: number
  gasUsed: bigint
  /**
   * What the frame had spent at the last step that was counted. Forge keeps it from one section to
   * the next, so a later section includes the gas since the one before.
   */
  lastSpent: bigint
}

type Context = CheatContext<State>

/** Forge's allowance for the Solidity code that makes the two cheatcode calls. */
const SECTION_OVERHEAD = 171n

/**
 * Forge adds up the rises in a frame's spending from each instruction to the next. It can fall only
 * across a cheat call, so in the test's own frame it is enough to look before these and after that.
 * A section can also end inside a call or creation.
 */
const TURNING_POINTS = [
  ...[Opcode.Call, Opcode.StaticCall, Opcode.DelegateCall, Opcode.CallCode],
  ...[Opcode.Create, Opcode.Create2],
  ...[Opcode.Stop, Opcode.Return, Opcode.Revert, Opcode.SelfDestruct],
]

function count(meter: Meter, frame: Frame): void {
  if (frame.depth !== meter.depth) return
  const spent = frame.gasLimit - frame.gasLeft
  if (meter.lastSpent !== 0n && spent > meter.lastSpent) meter.gasUsed += spent - meter.lastSpent
  meter.lastSpent = spent
  // A deeper frame may halt at any instruction, and the section then goes on in the next one.
  if (meter.depth === 0 && spent !== 0n) meter.isStepping = false
}

/** A family of its own, so that it can be idle while most of a section runs at full speed. */
export const sectionSteps = defineCheatcodes({
  name: 'sectionSteps',
  address: VM_ADDRESS,
  state: (): Meter => ({ isStepping: false, depth: 0, gasUsed: 0n, lastSpent: 0n }),
  isActive: (meter) => meter.isStepping,
  step: ({ state }, frame) => count(state, frame),
})

function moveToDepth({ state, stateOf }: HookContext<State>, depth: number): void {
  const counted = state.section?.depth
  // From any depth, `executeTransaction` runs its code at depth 1, and no hook hears of that.
  stateOf(sectionSteps).isStepping = counted === depth || counted === 1
}

function defaultGroup({ settings }: Context): string {
  const name = settings.runningArtifact?.name
  if (name === undefined) throw new CheatError('no test contract is running; name the group')
  return name
}

function save({ state }: Context, group: string, name: string, value: bigint): bigint {
  state.values.set(group, (state.values.get(group) ?? new Map()).set(name, value))
  return value
}

const LAST = [
  { kind: 'Call', what: 'call', find: requireLastCall },
  { kind: 'Frame', what: 'call or creation', find: requireLastFrame },
] as const

function start({ state, call, stateOf }: Context, group: string, name: string): void {
  const { section } = state
  if (section) {
    throw new CheatError(
      `gas snapshot was already started with group: ${section.group} and name: ${section.name}`,
    )
  }
  state.section = { group, name, depth: call.depth - 1 }
  Object.assign(stateOf(sectionSteps), { isStepping: true, depth: call.depth - 1, gasUsed: 0n })
}

function stop(context: Context): bigint {
  const { section } = context.state
  if (!section) throw new CheatError('no active gas snapshot; call `startGasSnapshot` first')
  context.state.section = undefined
  const meter = context.stateOf(sectionSteps)
  meter.isStepping = false
  const gasUsed = meter.gasUsed > SECTION_OVERHEAD ? meter.gasUsed - SECTION_OVERHEAD : 0n
  return save(context, section.group, section.name, gasUsed)
}

function stopNamed(context: Context, group: string, name: string): bigint {
  const { section } = context.state
  if (section?.group === group && section.name === name) return stop(context)
  throw new CheatError(`no gas snapshot was started with the name: ${name} in group: ${group}`)
}

export const gasSnapshots = defineCheatcodes({
  name: 'gasSnapshots',
  address: VM_ADDRESS,
  state: (): State => ({ values: new Map(), section: undefined }),
  cheats: (cheat) => [
    cheat(
      'snapshotValue(string name, uint256 value)',
      'Records a number in the group of the test contract.',
      (context, [name, value]) => void save(context, defaultGroup(context), name, value),
      { needsInterceptor: false },
    ),
    cheat(
      'snapshotValue(string group, string name, uint256 value)',
      'Records a number in a group.',
      (context, [group, name, value]) => void save(context, group, name, value),
      { needsInterceptor: false },
    ),
    ...LAST.flatMap(({ kind, what, find }) => [
      cheat(
        `snapshotGasLast${kind}(string name) returns (uint256 gasUsed)`,
        `Records the gas of the last ${what} in the group of the test contract.`,
        (context, [name]) => save(context, defaultGroup(context), name, find(context.evm).gasUsed),
      ),
      cheat(
        `snapshotGasLast${kind}(string group, string name) returns (uint256 gasUsed)`,
        `Records the gas of the last ${what} in a group.`,
        (context, [group, name]) => save(context, group, name, find(context.evm).gasUsed),
      ),
    ]),
    cheat(
      'startSnapshotGas(string name)',
      'Starts measuring a section, for the group of the test contract.',
      (context, [name]) => start(context, defaultGroup(context), name),
    ),
    cheat(
      'startSnapshotGas(string group, string name)',
      'Starts measuring a section, for a group.',
      (context, [group, name]) => start(context, group, name),
    ),
    cheat(
      'stopSnapshotGas() returns (uint256 gasUsed)',
      'Records the gas of the open section.',
      stop,
    ),
    cheat(
      'stopSnapshotGas(string name) returns (uint256 gasUsed)',
      'Records the gas of the open section, whatever its name.',
      stop,
    ),
    cheat(
      'stopSnapshotGas(string group, string name) returns (uint256 gasUsed)',
      'Records the gas of the open section, which must have this group and name.',
      (context, [group, name]) => stopNamed(context, group, name),
    ),
  ],
  isActive: (state) => state.section !== undefined,
  watchedDepth: ({ section }) => (section?.depth ? section.depth + 1 : 0),
  stepsOn: TURNING_POINTS,
  step({ stateOf }, frame) {
    if (frame.depth === 0) count(stateOf(sectionSteps), frame)
  },
  enter: (context, call) => moveToDepth(context, call.depth),
  exit(context, call) {
    // Spending cannot fall across such a call. But if gas has been paused all along, counting starts after it.
    const isOwnCall = !call.isCheat && call.depth === 1 && context.state.section?.depth === 0
    if (isOwnCall && context.peekAt(sectionSteps).lastSpent !== 0n) return
    // After `deployCode`, the frame that goes on is two levels further out.
    moveToDepth(context, context.evm.frame?.depth ?? -1)
  },
})

/** The gas and value snapshots recorded so far, by group and then by name. */
export function recordedSnapshots(
  dispatcher: Dispatcher,
): ReadonlyMap<string, ReadonlyMap<string, bigint>> {
  return dispatcher.stateOf(gasSnapshots).values
}
