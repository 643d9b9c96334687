import { resolve } from 'node:path'
import { type Build, CompileError, type Config } from '#compiler'
import { isDependency } from '#project'
import type { Blame } from './blame.ts'
import { isCall, type RecordedCall } from './call-recorder.ts'
import { Catalog } from './catalog.ts'
import type { TraceDecoder } from './decoder.ts'
import { fidelityOf, InternalStack } from './internal-stack.ts'
import { type RecordedTransaction, replay, type Scene } from './replay.ts'
import { qualifiedName } from './source/declarations.ts'
import type { Place } from './source/program.ts'
import { compileTwin, PIPELINES } from './twin-build.ts'
import { Twins } from './twins.ts'
import type { StackFrame, StackTrace } from './types.ts'
import { type OpenStack, Walk } from './walk.ts'

const TOO_LONG = 'The call ran too long to be followed to its end.'
const INEXACT = 'The optimizer has merged or inlined code here, so lines and frames may be off.'

const twinsByBuild = new WeakMap<Build, Map<string, Promise<Twins | undefined>>>()

async function makeTwins({ config, build }: Scene, entries: string[]): Promise<Twins | undefined> {
  try {
    const pipelines = [PIPELINES.plain, PIPELINES.bareIr]
    return new Twins(build, await compileTwin(config, pipelines, { entries }))
  } catch (error) {
    if (error instanceof CompileError) return undefined
    throw error
  }
}

/** Twins of the contracts that a walk went through and no others, since compiling takes time. */
function twinsFor(scene: Scene, { codes }: Walk): Promise<Twins | undefined> {
  const catalog = Catalog.of(scene.build)
  const sources = codes.flatMap((code) => catalog.identify(code)?.contract.source ?? [])
  const entries = [...new Set(sources)].sort()
  const known = twinsByBuild.get(scene.build) ?? new Map<string, Promise<Twins | undefined>>()
  const twins = known.get(entries.join()) ?? makeTwins(scene, entries)
  twinsByBuild.set(scene.build, known.set(entries.join(), twins))
  return twins
}

/** Without a config, the catalog is that of a twin. */
function stacksOf(catalog: Catalog, config?: Config): OpenStack {
  return (code) => {
    const known = catalog.identify(code)
    const fidelity = known && config ? fidelityOf(known.contract, config) : 'exact'
    return known && new InternalStack(catalog.program(known), fidelity)
  }
}

/** Functions that compile to the same code share it, under the name of one of them. */
function entersOtherFunction({ places }: Walk, { calls }: Blame, decoder: TraceDecoder): boolean {
  return places.some(([outermost], level) => {
    const { kind, name } = outermost?.declaration ?? {}
    const called = decoder.functionName(calls[level] as RecordedCall)
    return kind === 'function' && called !== undefined && name !== called
  })
}

/** Calling an account without code is the usual cause of a revert without data. */
function noteOnEmptyCallee(
  walk: Walk,
  { calls }: Blame,
  decoder: TraceDecoder,
): string | undefined {
  const { outcome, steps, isCheat } = calls.at(-1) as RecordedCall
  if (isCheat || outcome.status !== 'revert' || outcome.output.length > 0) return undefined
  const last = steps.at(-1)
  const wasAnsweredByNobody =
    last &&
    isCall(last) &&
    !last.isCheat &&
    last.code.length === 0 &&
    last.data.length >= 4 &&
    last.outcome.output.length === 0
  const address = walk.emptyCallee ?? (wasAnsweredByNobody ? last.address : undefined)
  return address && `It called ${decoder.nameOf(address)}, which has no code.`
}

function frameAt({ file, declaration, start }: Place, config: Config): StackFrame {
  const { name: source } = file
  const location = { source, path: resolve(config.root, source), ...file.position(start) }
  return { name: qualifiedName(declaration), location, isDependency: isDependency(config, source) }
}

/**
 * Finds the Solidity frames of a failure. Where the optimizer has left the source map in doubt, as
 * it always does via IR, they come from a replay on code that was compiled without it.
 */
export async function traceStack(
  transaction: RecordedTransaction,
  blame: Blame,
  decoder: TraceDecoder,
): Promise<StackTrace | undefined> {
  const { chain, build, config } = transaction
  const catalog = Catalog.of(build)
  const real = await Walk.take(chain, blame, stacksOf(catalog, config), () => replay(transaction))
  if (!real) return undefined

  const isInDoubt = real.isInDoubt || entersOtherFunction(real, blame, decoder)
  const twins = isInDoubt ? await twinsFor(transaction, real) : undefined
  const twin =
    twins &&
    (await Walk.take(chain, blame, stacksOf(twins.catalog), () => twins.replay(transaction)))

  const walk = twin ?? real
  const frames = walk.places.flatMap((places, level) =>
    places.length > 0
      ? places.map((place) => frameAt(place, config))
      : { name: decoder.frameName(blame.calls[level] as RecordedCall) },
  )
  const notes = [
    noteOnEmptyCallee(real, blame, decoder),
    walk.isCutShort && TOO_LONG,
    isInDoubt && !twin && INEXACT,
  ]
  const note = notes.filter(Boolean).join(' ') || undefined
  return frames.length > 0 ? { frames: frames.reverse(), note } : undefined
}
