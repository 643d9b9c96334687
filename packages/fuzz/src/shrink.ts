import { isPlainText, type Knob, knobsOf, replaceAt, valueAt } from './knobs.ts'
import { bitLength, type Input, type Scalar, type Tuple, type Value } from './shapes.ts'

/** Below this are precompiles and the zero address, which would fail for reasons of their own. */
const LEAST_ADDRESS = 0x10000n
const PLAIN_CHARACTER = 0x61
/** A failure that burns all its gas would take minutes to shrink if only runs were counted. */
const MAX_GAS = 4_000_000_000n

/** Whether a candidate still fails in the same way. If it does, it is the new failure. */
export type Fails<Candidate> = (candidate: Candidate) => Promise<boolean>

/** What shrinking may spend. It is not counted in time, so that one seed gives one result. */
export class ShrinkBudget {
  private runs: number
  private gas = MAX_GAS

  constructor(runs: number) {
    this.runs = runs
  }

  get isSpent(): boolean {
    return this.runs <= 0 || this.gas <= 0n
  }

  spend(gas: bigint): void {
    this.runs--
    this.gas -= gas
  }
}

/** A reason without the values that it quotes. */
export function outlineOf(reason = ''): string {
  return reason
    .replace(/^(assertion failed)[\s\S]*|^([\w$]+)\([\s\S]*/, '$1$2')
    .replace(/(?<!^panic.*)(0x[\da-f]*|-?\d[\d.e]*)( \[\S+\])?/gi, '')
}

export function isSameFailure(left: string | undefined, right: string | undefined): boolean {
  return outlineOf(left) === outlineOf(right)
}

/** Removes what it can, in ever smaller pieces. */
export async function shrinkList<Item>(
  items: readonly Item[],
  fails: Fails<readonly Item[]>,
  remove = (list: readonly Item[], at: number, count: number) => list.toSpliced(at, count),
): Promise<readonly Item[]> {
  let kept = items
  for (let size = kept.length; size > 0; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let end = kept.length; end > 0; end -= size) {
      const start = Math.max(0, end - size)
      const candidate = remove(kept, start, end - start)
      if (await fails(candidate)) kept = candidate
    }
  }
  return kept
}

/** The least failing number from `least` on, if failure is monotonic, and a smaller one if not. */
async function shrinkMagnitude(start: bigint, least: bigint, fails: Fails<bigint>): Promise<void> {
  if (start <= least) return
  let value = start
  const take = async (candidate: bigint): Promise<boolean> => {
    const isTaken = candidate >= least && candidate < value && (await fails(candidate))
    if (isTaken) value = candidate
    return isTaken
  }
  if ((await take(least)) || (await take(least + 1n))) return
  for (let bits = 8; bits < bitLength(value); bits *= 2) await take(BigInt.asUintN(bits, value))
  for (let shift = 128n; shift > 0n; shift /= 2n) await take(value >> shift)
  // A value whose neighbour passes is a boundary or a magic number, and bisecting it is no use.
  if (!(await take(value - 1n))) return
  for (let bit = bitLength(value) - 1; bit >= 0; bit--) await take(value - (1n << BigInt(bit)))
}

async function shrinkScalar(
  { role, max }: Scalar,
  value: bigint,
  fails: Fails<bigint>,
): Promise<void> {
  if (role === 'sender') return
  if (value >= 0n) return shrinkMagnitude(value, role === 'address' ? LEAST_ADDRESS : 0n, fails)
  if (-value <= max && (await fails(-value))) return shrinkMagnitude(-value, 0n, fails)
  return shrinkMagnitude(-value, 0n, (magnitude) => fails(-magnitude))
}

async function shrinkBytes(isText: boolean, bytes: Uint8Array, fails: Fails<Value>): Promise<void> {
  const failsAs = async (list: readonly number[]): Promise<boolean> => {
    const candidate = Uint8Array.from(list)
    return (!isText || isPlainText(candidate)) && fails(candidate)
  }
  const plain = isText ? PLAIN_CHARACTER : 0
  let kept = await shrinkList([...bytes], failsAs)
  const blank = kept.map(() => plain)
  if (kept.every((byte) => byte === plain) || (await failsAs(blank))) return
  for (const at of kept.keys()) {
    if (kept[at] !== plain && (await failsAs(kept.with(at, plain)))) kept = kept.with(at, plain)
  }
}

async function shrinkKnob(knob: Knob, fails: Fails<Value>): Promise<unknown> {
  if (knob.kind === 'list') return shrinkList(knob.value, fails)
  if (knob.kind === 'blob') return shrinkBytes(knob.shape.isText, knob.value, fails)
  return shrinkScalar(knob.shape, knob.value, fails)
}

/** The other scalars with the same value. Often the failure lies in their being equal. */
function twinsOf(knob: Knob, knobs: readonly Knob[]): Knob[] {
  if (knob.kind !== 'scalar') return []
  const { role, bits } = knob.shape
  return knobs.filter(
    (other) =>
      other !== knob &&
      other.value === knob.value &&
      other.kind === 'scalar' &&
      other.shape.role === role &&
      other.shape.bits === bits &&
      other.shape.min === knob.shape.min,
  )
}

/** Makes each part of an input as simple as it can, until a pass changes nothing. */
export async function shrinkInput(
  shape: Tuple,
  start: Input,
  budget: ShrinkBudget,
  fails: Fails<Input>,
): Promise<Input> {
  let input = start
  const failsWith = (knobs: readonly Knob[]) => async (value: Value) => {
    const candidate = knobs.reduce((changed, { path }) => replaceAt(changed, path, value), input)
    const isTaken = !budget.isSpent && (await fails(candidate))
    if (isTaken) input = candidate
    return isTaken
  }
  for (let before: Input | undefined; input !== before; ) {
    before = input
    // Shrinking an array changes which knobs come after it.
    for (let index = 0; !budget.isSpent; index++) {
      const knobs = knobsOf(shape, input)
      const knob = knobs[index]
      if (!knob) break
      const twins = twinsOf(knob, knobs)
      if (twins.length > 0) await shrinkKnob(knob, failsWith([knob, ...twins]))
      await shrinkKnob({ ...knob, value: valueAt(input, knob.path) } as Knob, failsWith([knob]))
    }
  }
  return input
}
