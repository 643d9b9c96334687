import { type EVM, type ExecResult, getActivePrecompiles } from '@ethereumjs/evm'
import type { EngineContext } from '../engine/engine.ts'
import { halt } from '../engine/results.ts'
import { type Hardfork, isAtLeast, type OpStackUpgrade, opStackBase } from '../hardfork.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import { blsAdd, blsMap, blsMultiply, blsPairing, evaluatePoint } from './bls12381.ts'
import { bnAdd, bnMultiply, bnPairing } from './bn254.ts'
import type { PrecompileFields } from './custom.ts'
import { blake2f, identity, ripemd160, sha256 } from './hashes.ts'
import { modexp } from './modexp.ts'
import { ecrecover, P256_PRICES, p256Verify } from './signatures.ts'

type Run = (data: Uint8Array, gasLimit: bigint) => ExecResult

/** How a chain's precompiles differ from Ethereum's. */
export interface Network {
  readonly opStack: OpStackUpgrade | undefined
  /** Beats the hardfork's price of P-256. Null means that there is no such precompile. */
  readonly p256Price: number | null | undefined
}

const JOVIAN_LIMITS = { 8: 81_984, 12: 288_960, 14: 278_784, 15: 156_672 }

/** The most bytes of input for the pairings and multi-scalar multiplications, by upgrade and address. */
const OP_STACK_LIMITS: Record<OpStackUpgrade | 'isthmus', Record<number, number>> = {
  isthmus: { 8: 112_687, 12: 513_760, 14: 488_448, 15: 235_008 },
  jovian: JOVIAN_LIMITS,
  karst: { ...JOVIAN_LIMITS, 8: 57_600 },
}

/** The upgrades that go with earlier EVM versions have Ethereum's precompiles. */
function opStackLimits(
  evmVersion: Hardfork,
  newest: OpStackUpgrade,
): Record<number, number> | undefined {
  if (isAtLeast(evmVersion, 'osaka')) return OP_STACK_LIMITS[newest]
  return evmVersion === 'prague' ? OP_STACK_LIMITS.isthmus : undefined
}

/** Work of this price is soon over. For more it is worth starting a timer. */
const QUICK_GAS = 500_000n

/** Each with its address, and the hardfork that brought it. Null stands for none. */
function precompilesAt(
  hardfork: Hardfork,
  p256Price: Network['p256Price'],
): [number, Hardfork | null, Run][] {
  const p256Since = p256Price === undefined ? 'osaka' : p256Price === null ? null : 'homestead'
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
    [0x100, p256Since, (data, gas) => p256Verify(p256Price ?? P256_PRICES.osaka, data, gas)],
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
  { opStack, p256Price }: Network,
  context: EngineContext,
): void {
  const hardfork = opStack ? opStackBase(evmVersion, opStack) : evmVersion
  const fields = evm as unknown as PrecompileFields
  const limits = opStack && opStackLimits(evmVersion, opStack)
  const price = opStack && hardfork === 'prague' ? P256_PRICES.rollups : p256Price
  const standard = precompilesAt(hardfork, price).map(([address, since, run]) => ({
    address: `0x${address.toString(16)}` as const,
    ...(since &&
      isAtLeast(hardfork, since) && {
        function: paced(run, context, limits?.[address] ?? Infinity),
      }),
  }))
  const all = getActivePrecompiles(evm.common, [...standard, ...(fields._customPrecompiles ?? [])])
  // An entry without a function hides ethereumjs's own, but leaves its key.
  fields._precompiles = new Map([...all].filter(([, run]) => run))
}
