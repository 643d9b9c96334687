import { Buffer } from 'node:buffer'
import { keccak256 } from '#evm'
import { selectorOf } from './abi/decode.ts'

let selectors: ReadonlyMap<number | undefined, number | undefined> | undefined

/**
 * A linked `try new` with `returns` calls `deployCode` under the name `tryDeployCode`, which tells it
 * apart at no cost in gas. This gives the selector that such a one stands for.
 */
export function attemptedSelector(selector: number | undefined): number | undefined {
  const hash = (signature: string): number | undefined =>
    selectorOf(keccak256(Buffer.from(signature)))
  selectors ??= new Map(
    ['', ',bytes']
      .flatMap((args) => [args, `${args},uint256`])
      .flatMap((rest) => [rest, `${rest},bytes32`])
      .map((rest) => [hash(`tryDeployCode(string${rest})`), hash(`deployCode(string${rest})`)]),
  )
  return selectors.get(selector)
}
