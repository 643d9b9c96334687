import type { Config } from '#compiler'
import type { Hardfork, World } from '#evm'

export function hardforkOf(config: Config): Hardfork {
  return config.hardfork ?? config.evmVersion
}

/** forge has one limit for the block and for each test, and `block_gas_limit` wins. */
export function gasLimitOf(config: Config): bigint {
  return config.blockGasLimit ?? config.gasLimit
}

/** Sets the block and transaction values that tests start with. */
export function applyEnvironment({ block, transaction }: World, config: Config): void {
  block.chainId = config.chainId ?? block.chainId
  block.number = config.blockNumber
  block.timestamp = config.blockTimestamp
  block.coinbase = config.blockCoinbase
  block.gasLimit = gasLimitOf(config)
  block.baseFee = config.blockBaseFeePerGas
  block.difficulty = config.blockDifficulty
  block.prevRandao = BigInt(config.blockPrevrandao)
  transaction.gasPrice = config.gasPrice ?? 0n
}
