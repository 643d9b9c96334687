/** From when each value of EIP-4844's update fraction holds on Ethereum's main chain, latest first. */
const MAINNET_FRACTIONS = [
  { from: 1_767_747_671n, fraction: 11_684_671n },
  { from: 1_765_290_071n, fraction: 8_346_193n },
  { from: 1_746_612_311n, fraction: 5_007_716n },
  { from: 0n, fraction: 3_338_477n },
]
const PRAGUE_FRACTION = 5_007_716n

/** The price of blob gas in a block: EIP-4844's whole-number form of e ** (excess / fraction). */
export function blobBaseFeeOf(excessBlobGas: bigint, chainId: bigint, timestamp: bigint): bigint {
  const onMainnet =
    chainId === 1n ? MAINNET_FRACTIONS.find(({ from }) => timestamp >= from) : undefined
  const fraction = onMainnet?.fraction ?? PRAGUE_FRACTION
  let sum = 0n
  for (let step = 1n, term = fraction; term > 0n; step++) {
    sum += term
    term = (term * excessBlobGas) / (fraction * step)
  }
  return sum / fraction
}
