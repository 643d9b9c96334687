import { join } from 'node:path'
import {
  type Build,
  CompileError,
  type CompileOptions,
  type Config,
  compile,
  digest,
  readCached,
  writeCached,
} from '#compiler'

/** Settings under which code keeps the shape of its source. */
export type Pipeline = Pick<Config, 'viaIr' | 'optimizerDetails'>

/** solc's usual steps, but for those that move code out of loops or that older versions lack. */
const TIDYING_STEPS =
  'dhfoDgvulfnTUtnIf[xarrscLcCTUtTOntnfDIulLculVculjjeulxarulrulxarrcLgvifCTUcarrLsTOtfDncarrIulc]jmuljuljulVcTOculjmul'

function withSteps(viaIr: boolean, optimizerSteps: string): Pipeline {
  const details = { yul: true, yulDetails: { stackAllocation: true, optimizerSteps } }
  return { viaIr, optimizerDetails: details as Config['optimizerDetails'] }
}

/** The further down, the less likely is "stack too deep". */
export const PIPELINES = {
  plain: { viaIr: false, optimizerDetails: undefined },
  tidy: withSteps(false, TIDYING_STEPS),
  bareIr: withSteps(true, 'u'),
  tidyIr: withSteps(true, TIDYING_STEPS),
} satisfies Record<string, Pipeline>

/**
 * Compiles a project's sources once more, without the optimizer, by the first pipeline that can.
 * Such a twin is only ever run in replays. Throws the first CompileError if none can.
 */
export async function compileTwin(
  config: Config,
  pipelines: readonly Pipeline[],
  options: Pick<CompileOptions, 'entries' | 'rewrite' | 'onProgress'>,
): Promise<Build> {
  // Failures are not cached, so a note keeps later runs from trying the same pipelines in vain.
  const note = join(
    config.cachePath,
    'cheatvm',
    `twin-${digest([pipelines, options.rewrite?.id ?? options.entries])}.json`,
  )
  const first = (config.force ? undefined : readCached<number>(note)) ?? 0
  let failure: unknown
  for (const pipeline of [...pipelines.slice(first), ...pipelines.slice(0, first)]) {
    const settings: Config = {
      ...config,
      ...pipeline,
      optimizer: false,
      additionalCompilerProfiles: [],
      compilationRestrictions: config.compilationRestrictions.map(
        ({ paths, version }) => ({ paths, version }) as Config['compilationRestrictions'][number],
      ),
      deny: 'never',
      extraOutput: [],
      extraOutputFiles: [],
      ast: false,
    }
    try {
      const { build } = await compile(settings, { ...options, publishes: false })
      if (failure) writeCached(note, String(pipelines.indexOf(pipeline)))
      return build
    } catch (error) {
      if (!(error instanceof CompileError)) throw error
      failure ??= error
    }
  }
  throw failure
}

/** The twin that a stack trace needs, of these sources. Undefined if they need the optimizer. */
export function compileTraceTwin(config: Config, entries: string[]): Promise<Build | undefined> {
  return compileTwin(config, [PIPELINES.plain, PIPELINES.bareIr], { entries }).catch((error) => {
    if (error instanceof CompileError) return undefined
    throw error
  })
}
