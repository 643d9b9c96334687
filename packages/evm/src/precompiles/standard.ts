import { type EVM, type ExecResult, getActivePrecompiles } from '@ethereumjs/evm'
import type { EngineContext } from '../engine/engine.ts'
import { halt } from '../engine/results.ts'
import { type Hardfork, isAtLeast, opStackBase } from '../hardfork.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import { blsAdd, blsMap, blsMultiply, blsPairing, evaluatePoint } from './bls12381.ts'
import { bnAdd, bnMultiply, bnPairing } from './bn254.ts'
import type { PrecompileFields } from './custom.ts'
import { blake2f, identity, ripemd160, sha256 } from './hashes.ts'
import { modexp } from './modexp.ts'
import { ecrecover, p256Verify } from './signatures.ts'

type Run = (data: Uint8Array, gasLimit: bigint) => ExecResult

/**
 * The most bytes of input for the pairings and multi-scalar multiplications, in the OP Stack's
 * Isthmus and Jovian upgrades. Those that go with earlier EVM versions have Ethereum's precompiles.
 */
const OP_STACK_LIMITS: Partial<Record<Hardfork, Record<number, number>>> = {
  prague: { 8: 112_687, 12: 513_760, 14: 488_448, 15: 235_008 },
  osaka: { 8: 81_984, 12: 288_960, 14: 278_784, 15: 156_672 },
}

/** Work of this price is soon over. For more it is worth starting a timer. */
const QUICK_GAS = 500_000n

/** Each with its address, and the hardfork that brought it. */
function precompilesAt(hardfork: Hardfork, hasOpP256: boolean): [number, Hardfork, Run][] {
  return [
    [0x01, 'homestead', ecrecover],
    [0x02, 'homestead', sha256],
    [0x03, 'homestead', ripemd160],
    [0x04, 'homestead', identity],
    [0x05, 'byzantium', (data, gas) => modexp(hardfork, data, gas)],
    [0x06, 'byzantium', (data, gas) => bnAdd(hardfork, data, gas)],
    [0x07, 'byzantium', (data, gas) => bnMultiply(hardfork, data, gas)],
    [0x08, 'byzantium', (data, gas) => bnPairing(hardfork, data, gas)],
    [0x09, 'istanbul', blake2f],
    [0x0a, 'cancun', evaluatePoint],
    [0x0b, 'prague', (data, gas) => blsAdd(1, data, gas)],
    [0x0c, 'prague', (data, gas) => blsMultiply(1, data, gas)],
    [0x0d, 'prague', (data, gas) => blsAdd(2, data, gas)],
    [0x0e, 'prague', (data, gas) => blsMultiply(2, data, gas)],
    [0x0f, 'prague', blsPairing],
    [0x10, 'prague', (data, gas) => blsMap(1, data, gas)],
    [0x11, 'prague', (data, gas) => blsMap(2, data, gas)],
    hasOpP256
      ? [0x100, 'prague', (data, gas) => p256Verify(3450, data, gas)]
      : [0x100, 'osaka', (data, gas) => p256Verify(6900, data, gas)],
  ]
}

/** Runs a precompile so that the timeout holds. */
function paced(
  run: Run,
  context: EngineContext,
  maxSize: number,
): (input: { data: Uint8Array; gasLimit: bigint }) => MaybePromise<ExecResult> {
  return ({ data, gasLimit }) => {
    if (data.length > maxSize) return halt('PrecompileError', gasLimit)
    const { heartbeat, bound } = context
    return andThen(heartbeat?.(), () => {
      if (!bound || gasLimit <= QUICK_GAS) return run(data, gasLimit)
      const result = run(data, QUICK_GAS)
      if (!result.exceptionError) return result
      const isDear = result.exceptionError.error === 'out of gas'
      return isDear ? bound(() => run(data, gasLimit)) : halt('PrecompileError', gasLimit)
    })
  }
}

/** Gives an EVM the precompiles of a hardfork, which may not be its own, beside its custom ones. */
export function usePrecompiles(
  evm: EVM,
  evmVersion: Hardfork,
  isOpStack: boolean,
  context: EngineContext,
): void {
  const hardfork = isOpStack ? opStackBase(evmVersion) : evmVersion
  const fields = evm as unknown as PrecompileFields
  const limits = isOpStack ? OP_STACK_LIMITS[evmVersion] : undefined
  const standard = precompilesAt(hardfork, limits !== undefined).map(([address, since, run]) => ({
    address: `0x${address.toString(16)}` as const,
    ...(isAtLeast(hardfork, since) && {
      function: paced(run, context, limits?.[address] ?? Infinity),
    }),
  }))
  const all = getActivePrecompiles(evm.common, [...standard, ...(fields._customPrecompiles ?? [])])
  // An entry without a function hides ethereumjs's own, but leaves its key.
  fields._precompiles = new Map([...all].filter(([, run]) => run))
}
