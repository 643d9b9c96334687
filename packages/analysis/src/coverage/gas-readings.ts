// A twin uses more gas than the real code, so where code looks at `gasleft()` it is shown the real figures.

import { type Call, type Chain, type Frame, Opcode } from '#evm'
import { isTestFile } from '#project'
import { Catalog, codeOf, type KnownCode } from '../trace/catalog.ts'
import type { Scene } from '../trace/replay.ts'

/** Steps are slow. A transaction that needs more of them keeps the twin's own figures. */
const MAX_STEPS = 2_000_000
const CALLS: number[] = [Opcode.Call, Opcode.CallCode, Opcode.DelegateCall, Opcode.StaticCall]

/** Just before a call, GAS only hands on all that is left. */
function isReading(code: Uint8Array, position: number): boolean {
  return code[position] === Opcode.Gas && !CALLS.includes(code[position + 1] ?? 0)
}

/** Steps through the chosen calls, which are counted as they begin, until `step` says to stop. */
function stepThrough(
  { inspectors }: Chain,
  isChosen: (call: Call, index: number) => boolean,
  step: (frame: Frame) => boolean,
): () => void {
  const running: boolean[] = []
  let count = 0
  let goesOn = true
  const stepping = inspectors.watch({
    step(frame): undefined {
      goesOn = step(frame)
      if (!goesOn) stepping.setActive(false)
    },
  })
  const focus = (depth: number): undefined =>
    void stepping.setActive(goesOn && running[depth] === true)
  const watching = inspectors.watch({
    enter(call): undefined {
      running[call.depth] = !call.isCheat && isChosen(call, count++)
      focus(call.depth)
    },
    exit: ({ depth }) => focus(depth - 1),
  })
  focus(0)
  return () => {
    watching.remove()
    stepping.remove()
  }
}

const readers = new WeakMap<KnownCode, boolean>()

/** What one run of the real code has read. Each method returns a function that ends its work. */
export class GasReadings {
  private readonly scene: Scene
  private readonly calls = new Set<number>()
  private readonly figures: bigint[] = []
  private steps = 0
  private shown = 0

  constructor(scene: Scene) {
    this.scene = scene
  }

  get areUseful(): boolean {
    return this.figures.length > 0 && this.steps < MAX_STEPS
  }

  /** False if the optimizer has dropped a reading, so that the twin got some out of turn. */
  get wereInTurn(): boolean {
    return this.shown === this.figures.length
  }

  record(): () => void {
    const { chain } = this.scene
    return stepThrough(
      chain,
      (call, index) => this.readsGas(codeOf(chain.world, call)) && !!this.calls.add(index),
      (frame) => {
        if (isReading(frame.code, frame.programCounter)) this.figures.push(frame.gasLeft)
        return ++this.steps < MAX_STEPS
      },
    )
  }

  show(): () => void {
    let taken = 0n
    return stepThrough(
      this.scene.chain,
      (_, index) => this.calls.has(index),
      (frame) => {
        // Gas that the twin had to spare goes back to it after the reading.
        if (taken > 0n) frame.gasLeft += taken
        taken = 0n
        if (!isReading(frame.code, frame.programCounter)) return true
        const figure = this.figures[this.shown++]
        if (figure === undefined) return false
        taken = frame.gasLeft - figure
        frame.gasLeft = figure
        return true
      },
    )
  }

  /** Tests that only measure gas are spared the steps. */
  private readsGas(code: Uint8Array): boolean {
    const catalog = Catalog.of(this.scene.build)
    const known = catalog.identify(code)
    if (!known) return false
    const { bytes } = known.code
    const isOutsideTests = (position: number): boolean => {
      const place = catalog.program(known)[position]?.place
      return place !== undefined && !isTestFile(this.scene.config, place.file.name)
    }
    const reads =
      readers.get(known) ?? bytes.some((_, at) => isReading(bytes, at) && isOutsideTests(at))
    readers.set(known, reads)
    return reads
  }
}
