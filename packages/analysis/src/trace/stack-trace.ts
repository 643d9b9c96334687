import { resolve } from 'node:path'
import type { Build, Config } from '#compiler'
import { andThen, type Chain, type MaybePromise } from '#evm'
import { isDependency } from '#project'
import type { Blame } from './blame.ts'
import { isCall, type RecordedCall } from './call-recorder.ts'
import { Catalog } from './catalog.ts'
import type { TraceDecoder } from './decoder.ts'
import { InternalStack } from './internal-stack.ts'
import { type RecordedTransaction, replay, type Scene } from './replay.ts'
import { qualifiedName } from './source/declarations.ts'
import type { Place } from './source/program.ts'
import { compileTraceTwin } from './twin-build.ts'
import { Twins } from './twins.ts'
import type { StackFrame, StackTrace } from './types.ts'
import { type OpenStack, Walk } from './walk.ts'

const TOO_LONG = 'The call ran too long to be followed to its end.'
const INEXACT = 'The optimizer has merged or inlined code here, so lines and frames may be off.'

type MaybeTwins = MaybePromise<Twins | undefined>

const twinsByBuild = new WeakMap<Build, Map<string, MaybeTwins>>()

/** Twins of the contracts that a walk went through and no others, since compiling takes time. */
function twinsFor({ build, config, compileTwin }: Scene, { codes }: Walk): MaybeTwins {
  const catalog = Catalog.of(build)
  const sources = codes.flatMap((code) => catalog.identify(code)?.contract.source ?? [])
  const entries = [...new Set(sources)].sort()
  const known = twinsByBuild.get(build) ?? new Map<string, MaybeTwins>()
  if (known.has(entries.join())) return known.get(entries.join())
  const compiling = compileTwin ? compileTwin(entries) : compileTraceTwin(config, entries)
  const twins = andThen(compiling, (twin) => twin && new Twins(build, twin))
  twinsByBuild.set(build, known.set(entries.join(), twins))
  return twins
}

function stacksOf(catalog: Catalog, config?: Config): OpenStack {
  return (code) => InternalStack.of(code, catalog, config)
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
  chain: Chain,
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
    !chain.isPrecompile(last.address) &&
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
export function traceStack(
  transaction: RecordedTransaction,
  blame: Blame,
  decoder: TraceDecoder,
): MaybePromise<StackTrace | undefined> {
  const { chain, build, config } = transaction
  const describe = (real: Walk, twin?: Walk, isInDoubt = false): StackTrace | undefined => {
    const walk = twin ?? real
    const frames = walk.places.flatMap((places, level) =>
      places.length > 0
        ? places.map((place) => frameAt(place, config))
        : { name: decoder.frameName(blame.calls[level] as RecordedCall) },
    )
    const notes = [
      noteOnEmptyCallee(chain, real, blame, decoder),
      walk.isCutShort && TOO_LONG,
      isInDoubt && INEXACT,
    ]
    const note = notes.filter(Boolean).join(' ') || undefined
    return frames.length > 0 ? { frames: frames.reverse(), note } : undefined
  }
  const walkTwins = (twins: Twins | undefined): MaybePromise<Walk | undefined> =>
    twins && Walk.take(chain, blame, stacksOf(twins.catalog), () => twins.replay(transaction))

  const realStacks = stacksOf(Catalog.of(build), config)
  const walking = Walk.take(chain, blame, realStacks, () => replay(transaction))
  return andThen(walking, (real) => {
    if (!real) return undefined
    if (!real.isInDoubt && !entersOtherFunction(real, blame, decoder)) return describe(real)
    const walkingTwins = andThen(twinsFor(transaction, real), walkTwins)
    return andThen(walkingTwins, (twin) => describe(real, twin, !twin))
  })
}
