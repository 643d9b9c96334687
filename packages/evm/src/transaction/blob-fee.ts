/** EIP-4844's update fraction under Cancun, Prague, BPO1 and BPO2. */
const FRACTIONS = [3_338_477n, 5_007_716n, 8_346_193n, 11_684_671n]
/** When Prague, BPO1 and BPO2 began on mainnet, Sepolia, Holesky, Hoodi, Arbitrum and its testnet. */
const HARDFORK_TIMES = new Map([
  [1n, [1_746_612_311n, 1_765_290_071n, 1_767_747_671n]],
  [11_155_111n, [1_741_159_776n, 1_761_017_184n, 1_761_607_008n]],
  [17_000n, [1_740_434_112n, 1_759_800_000n, 1_760_389_824n]],
  [560_048n, [1_742_999_832n, 1_762_365_720n, 1_762_955_544n]],
  [42_161n, [1_750_201_532n]],
  [421_614n, [1_746_543_285n]],
])
/** forge takes any other chain to be at BPO1. */
const TIMES_ELSEWHERE = [0n, 0n]

/** The price of blob gas in a block: EIP-4844's whole-number form of e ** (excess / fraction). */
export function blobBaseFeeOf(excessBlobGas: bigint, chainId: bigint, timestamp: bigint): bigint {
  const times = HARDFORK_TIMES.get(chainId) ?? TIMES_ELSEWHERE
  const fraction = FRACTIONS[times.filter((time) => time <= timestamp).length] as bigint
  let sum = 0n
  for (let step = 1n, term = fraction; term > 0n; step++) {
    sum += term
    term = (term * excessBlobGas) / (fraction * step)
  }
  return sum / fraction
}
