import type { Common } from '@ethereumjs/common'
import { type EVM, type ExecResult, getActivePrecompiles, NobleBLS } from '@ethereumjs/evm'
import { loadKzg } from '../crypto/kzg.ts'
import type { EngineContext } from '../engine/engine.ts'
import { stockHardfork } from '../engine/options.ts'
import { halt } from '../engine/results.ts'
import { type Hardfork, opStackBase } from '../hardfork.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import type { PrecompileFields } from './custom.ts'
import { modexp } from './modexp.ts'
import { ecrecover, p256Verify } from './signatures.ts'

type Input = Parameters<NonNullable<ReturnType<EVM['getPrecompile']>>>[0]
type Run = (input: Input) => MaybePromise<ExecResult>

const [ECRECOVER, MODEXP, KZG, P256] = [0x01, 0x05, 0x0a, 0x100]

/**
 * The most bytes of input for the pairings and multi-scalar multiplications, in the OP Stack's
 * Isthmus and Jovian upgrades. Those that go with earlier EVM versions have Ethereum's precompiles.
 */
const OP_STACK_LIMITS: Partial<Record<Hardfork, Record<number, number>>> = {
  prague: { 8: 112_687, 12: 513_760, 14: 488_448, 15: 235_008 },
  osaka: { 8: 81_984, 12: 288_960, 14: 278_784, 15: 156_672 },
}

/** Work of this price is soon over. For more it is worth starting a timer. */
const QUICK_GAS = 100_000n

/** Runs a precompile so that the timeout holds, and so that each of its failures is a halt. */
function paced(run: Run, context: EngineContext, maxSize: number): Run {
  return (input) => {
    const { heartbeat, bound } = context
    const { data, gasLimit } = input
    if (data.length > maxSize) return halt('PrecompileError', gasLimit)
    const quick = gasLimit > QUICK_GAS ? { ...input, gasLimit: QUICK_GAS } : input
    const first = andThen(heartbeat?.(), () => run(quick))
    const final = andThen(first, (result) => {
      if (quick === input || !isOutOfGas(result)) return result
      return bound ? bound(() => run(input)) : run(input)
    })
    // ethereumjs reports an invalid point as a revert.
    return andThen(final, (result) =>
      result.exceptionError
        ? halt(isOutOfGas(result) ? 'PrecompileOOG' : 'PrecompileError', gasLimit)
        : result,
    )
  }
}

function isOutOfGas({ exceptionError }: ExecResult): boolean {
  return exceptionError?.error === 'out of gas'
}

const knownRules = new Map<Hardfork, Common>()

/** ethereumjs's precompiles read their prices from this, and the EVM's own may be at another hardfork. */
function rulesOf({ common }: EVM, hardfork: Hardfork): Common {
  if (common.hardfork() === stockHardfork(hardfork)) return common
  if (!knownRules.has(hardfork)) {
    knownRules.set(hardfork, common.copy())
    knownRules.get(hardfork)!.setHardfork(stockHardfork(hardfork))
  }
  return knownRules.get(hardfork)!
}

/** Gives an EVM the precompiles of a hardfork, mostly ethereumjs's, beside its custom ones. */
export function usePrecompiles(
  evm: EVM,
  evmVersion: Hardfork,
  isOpStack: boolean,
  context: EngineContext,
): void {
  const hardfork = isOpStack ? opStackBase(evmVersion) : evmVersion
  const fields = evm as unknown as PrecompileFields
  // ethereumjs makes this only for an EVM that starts at Prague or later.
  fields._bls ??= new NobleBLS()
  const common = rulesOf(evm, hardfork)
  const runs = new Map<number, Run>()
  for (const [key, run] of getActivePrecompiles(common))
    runs.set(Number.parseInt(key, 16), (input) => run({ ...input, common }))
  const replace = (address: number, run: Run): unknown =>
    runs.has(address) && runs.set(address, run)
  replace(ECRECOVER, ({ data, gasLimit }) => ecrecover(data, gasLimit))
  replace(MODEXP, ({ data, gasLimit }) => modexp(hardfork, data, gasLimit))
  replace(P256, ({ data, gasLimit }) => p256Verify(6900n, data, gasLimit))
  const evaluatePoint = runs.get(KZG)!
  replace(KZG, (input) => {
    // ethereumjs would take a failure to load for an invalid proof.
    common.customCrypto.kzg ??= loadKzg()
    return evaluatePoint(input)
  })
  const limits = isOpStack ? OP_STACK_LIMITS[evmVersion] : undefined
  if (limits) runs.set(P256, ({ data, gasLimit }) => p256Verify(3450n, data, gasLimit))

  const standard = Array.from(runs, ([address, run]) => ({
    address: `0x${address.toString(16)}` as const,
    function: paced(run, context, limits?.[address] ?? Infinity),
  }))
  fields._precompiles = getActivePrecompiles(common, [
    ...standard,
    ...(fields._customPrecompiles ?? []),
  ])
}
