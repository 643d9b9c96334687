import type { BlockValues } from '#evm'

export const GWEI = 10n ** 9n

/** EIP-1559. */
export function baseFeeAfter({ baseFee, gasLimit }: BlockValues, gasUsed: bigint): bigint {
  const target = gasLimit / 2n
  if (target === 0n) return baseFee
  const change = (baseFee * (gasUsed - target)) / target / 8n
  return baseFee + (gasUsed > target && change === 0n ? 1n : change)
}

/** It falls by an eighth each time and stops at 7 wei, so this takes a few hundred steps at most. */
export function baseFeeAfterEmpty(first: BlockValues, count: bigint): bigint {
  const values = { ...first }
  for (let left = count; left > 0n && values.baseFee > 7n; left--) {
    values.baseFee = baseFeeAfter(values, 0n)
  }
  return values.baseFee
}
