import { resolve } from 'node:path'
import { CompileError } from '../../../compiler/src/index.ts'
import type { Inspector, Mark } from '../../../evm/src/index.ts'
import type { Executor } from '../executor.ts'
import { type Blame, isSameCall } from './blame.ts'
import { CallRecorder, type RecordedCall } from './call-recorder.ts'
import { Catalog } from './catalog.ts'
import type { TraceDecoder } from './decoder.ts'
import { InternalStack } from './internal-stack.ts'
import { replay } from './replay.ts'
import { qualifiedName } from './source/declarations.ts'
import type { Place } from './source/program.ts'
import { compileTwin, PIPELINES } from './twin-build.ts'
import { Twins } from './twins.ts'
import type { StackFrame, StackTrace } from './types.ts'

/** Stepping is some fifty times slower than running, and an endless loop has 10^8 steps. */
const MAX_STEPS = 3_000_000
const TOO_LONG = `Only the first ${MAX_STEPS.toLocaleString('en')} instructions were followed.`
const INEXACT = 'The optimizer has merged or inlined code here, so lines and frames may be off.'

/** Where each blamed call stood, outermost function first. */
interface Walk {
  places: Place[][]
  isCutShort: boolean
  isDoubtful: boolean
}

/** Replays with the step hook on, but only inside the blamed calls. Undefined if it goes astray. */
async function walk(
  executor: Executor,
  { calls, endsAtCaller }: Blame,
  catalogs: readonly Catalog[],
  run: () => Promise<unknown>,
): Promise<Walk | undefined> {
  const { chain, project } = executor
  const followed = endsAtCaller ? calls.slice(0, -1) : calls
  const found: Walk = { places: [], isCutShort: false, isDoubtful: false }
  const stacks = new Map<RecordedCall, InternalStack | undefined>()
  const recorder = new CallRecorder(chain)
  let stack: InternalStack | undefined
  let steps = 0

  const begin = (code: Uint8Array): InternalStack | undefined => {
    const catalog = catalogs.find((one) => one.identify(code))
    const known = catalog?.identify(code)
    if (!catalog || !known) return undefined
    const isLossy = catalog.build === project.build && known.contract.isViaIr
    found.isDoubtful ||= isLossy
    return new InternalStack(catalog.program(known), isLossy)
  }
  const stepping = chain.inspectors.watch({
    step(frame) {
      const call = recorder.current as RecordedCall
      if (!stacks.has(call)) {
        stack = begin(frame.code)
        stacks.set(call, stack)
      }
      stack?.step(frame.programCounter)
      if (++steps < MAX_STEPS) return
      found.isCutShort = true
      stepping.setActive(false)
    },
  })
  const settle = (level: number, call: RecordedCall | undefined): void => {
    const settled = call && stacks.get(call)
    found.places[level] ??= settled?.places() ?? []
    found.isDoubtful ||= settled?.hasMetSharedCode ?? false
  }
  const focus = (call: RecordedCall | undefined): void => {
    const level = followed.findIndex(({ index }) => index === call?.index)
    stack = call && stacks.get(call)
    stepping.setActive(level >= 0 && !found.places[level] && !found.isCutShort)
  }
  const following: Inspector = {
    enter() {
      const call = recorder.current as RecordedCall
      const level = calls.findIndex(({ index }) => index === call.index)
      if (level > 0) settle(level - 1, call.parent)
      focus(call)
      return undefined
    },
    exit() {
      const call = recorder.current as RecordedCall
      if (call.index === followed.at(-1)?.index) settle(followed.length - 1, call)
      focus(call.parent)
      return undefined
    },
  }
  const watching = chain.inspectors.watch(following)
  await run().finally(() => {
    for (const stop of [watching.remove, stepping.remove, recorder.stop]) stop()
  })
  return calls.every((call) => isSameCall(call, recorder.calls[call.index])) ? found : undefined
}

/** Functions that compile to the same code share it, under the name of one of them. */
function entersOtherFunction({ places }: Walk, { calls }: Blame, decoder: TraceDecoder): boolean {
  return places.some(([outermost], level) => {
    const { kind, name } = outermost?.declaration ?? {}
    const called = decoder.functionName(calls[level] as RecordedCall)
    return kind === 'function' && called !== undefined && name !== called
  })
}

async function walkTwins(
  executor: Executor,
  start: Mark,
  blamed: Blame,
): Promise<Walk | undefined> {
  const { config, build } = executor.project
  const real = Catalog.of(build)
  const sources = blamed.calls.flatMap(({ code }) => real.identify(code)?.contract.source ?? [])
  try {
    const entries = [...new Set(sources)].sort()
    const twins = new Twins(
      build,
      await compileTwin(config, [PIPELINES.plain, PIPELINES.bareIr], { entries }),
    )
    return await walk(executor, blamed, [twins.catalog, real], () => twins.replay(executor, start))
  } catch (error) {
    if (error instanceof CompileError) return undefined
    throw error
  }
}

function frameAt({ file, declaration, start }: Place, root: string): StackFrame {
  const location = { source: file.name, path: resolve(root, file.name), ...file.position(start) }
  return { name: qualifiedName(declaration), location }
}

/**
 * Finds the Solidity frames of a failure. Where the optimizer has left the source map in doubt, as
 * it always does via IR, they come from a replay on code that was compiled without it.
 */
export async function traceStack(
  executor: Executor,
  start: Mark,
  blamed: Blame,
  decoder: TraceDecoder,
): Promise<StackTrace | undefined> {
  const { config, build } = executor.project
  let found = await walk(executor, blamed, [Catalog.of(build)], () => replay(executor, start))
  if (!found) return undefined
  found.isDoubtful ||= entersOtherFunction(found, blamed, decoder)
  const isOptimized =
    config.optimizer || config.viaIr || config.additionalCompilerProfiles.length > 0
  if (found.isDoubtful && isOptimized) {
    const exact = await walkTwins(executor, start, blamed)
    if (exact) found = { ...exact, isDoubtful: false }
  }
  const frames = found.places.flatMap((places, level) =>
    places.length > 0
      ? places.map((place) => frameAt(place, config.root))
      : { name: decoder.frameName(blamed.calls[level] as RecordedCall) },
  )
  const note = found.isCutShort ? TOO_LONG : found.isDoubtful && isOptimized ? INEXACT : undefined
  return frames.length > 0 ? { frames: frames.reverse(), note } : undefined
}
