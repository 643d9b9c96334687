import { isAtLeast, type Machine, toWordHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { outdateHistory } from './block-history.ts'
import { cheatFees } from './cheated-fees.ts'

const SEE_EIP_4399 = 'see EIP-4399: https://eips.ethereum.org/EIPS/eip-4399'

function requireUint64(value: bigint, name: string): bigint {
  if (value >> 64n !== 0n) throw new CheatError(`${name} must be less than 2^64`)
  return value
}

export function requireBlobs(evm: Machine, cheatcode: string): void {
  if (isAtLeast(evm.hardfork, 'cancun')) return
  throw new CheatError(
    `\`${cheatcode}\` is not supported before the Cancun hard fork; ` +
      'see EIP-4844: https://eips.ethereum.org/EIPS/eip-4844',
  )
}

function setPrevRandao({ evm, block }: CheatContext<undefined>, value: bigint): void {
  if (!isAtLeast(evm.hardfork, 'paris')) {
    throw new CheatError(
      `\`prevrandao\` is not supported before the Paris hard fork, use \`difficulty\` instead; ${SEE_EIP_4399}`,
    )
  }
  block.prevRandao = value
}

/** EIP-4844's `fake_exponential`, in the wrapping 128-bit arithmetic that forge uses. */
function blobBaseFeeFor(excessBlobGas: bigint, evm: Machine): bigint {
  const updateFraction = isAtLeast(evm.hardfork, 'prague') ? 5_007_716n : 3_338_477n
  let sum = 0n
  for (let index = 1n, term = updateFraction; term > 0n; index++) {
    sum = BigInt.asUintN(128, sum + term)
    term = BigInt.asUintN(128, term * excessBlobGas) / (updateFraction * index)
  }
  return sum / updateFraction
}

export const blockValues = defineCheatcodes({
  name: 'block',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat('warp(uint256 newTimestamp)', 'Sets `block.timestamp`.', ({ block }, [timestamp]) => {
      block.timestamp = timestamp
    }),
    cheat(
      'getBlockTimestamp() view returns (uint256 timestamp)',
      'Reads `block.timestamp` in a way that the optimizer cannot cache across `warp`.',
      ({ block }) => block.timestamp,
    ),
    cheat('roll(uint256 newHeight)', 'Sets `block.number`.', (context, [height]) => {
      context.block.number = height
      outdateHistory(context)
    }),
    cheat(
      'getBlockNumber() view returns (uint256 height)',
      'Reads `block.number` in a way that the optimizer cannot cache across `roll`.',
      ({ block }) => block.number,
    ),
    cheat('chainId(uint256 newChainId)', 'Sets `block.chainid`.', ({ block }, [chainId]) => {
      block.chainId = requireUint64(chainId, 'chain ID')
    }),
    cheat(
      'getChainId() view returns (uint256 blockChainId)',
      'Reads `block.chainid` in a way that the optimizer cannot cache across `chainId`.',
      ({ block }) => block.chainId,
    ),
    cheat('coinbase(address newCoinbase)', 'Sets `block.coinbase`.', ({ block }, [coinbase]) => {
      block.coinbase = coinbase
    }),
    cheat('fee(uint256 newBasefee)', 'Sets `block.basefee`.', (context, [fee]) =>
      cheatFees(context, { baseFee: requireUint64(fee, 'base fee') }),
    ),
    cheat('txGasPrice(uint256 newGasPrice)', 'Sets `tx.gasprice`.', (context, [price]) =>
      cheatFees(context, { gasPrice: requireUint64(price, 'gas price') }),
    ),
    cheat(
      'difficulty(uint256 newDifficulty)',
      'Sets `block.difficulty`, before the Paris hardfork.',
      ({ evm, block }, [difficulty]) => {
        if (isAtLeast(evm.hardfork, 'paris')) {
          throw new CheatError(
            `\`difficulty\` is not supported after the Paris hard fork, use \`prevrandao\` instead; ${SEE_EIP_4399}`,
          )
        }
        block.difficulty = difficulty
      },
    ),
    cheat('prevrandao(bytes32 newPrevrandao)', 'Sets `block.prevrandao`.', (context, [value]) =>
      setPrevRandao(context, BigInt(value)),
    ),
    cheat('prevrandao(uint256 newPrevrandao)', 'Sets `block.prevrandao`.', (context, [value]) =>
      setPrevRandao(context, value),
    ),
    cheat(
      'setBlockhash(uint256 blockNumber, bytes32 blockHash)',
      'Sets what `blockhash` gives for a block, while it is among the last 256.',
      (context, [number, hash]) => {
        const { block } = context
        if (requireUint64(number, 'blockNumber') > block.number) {
          throw new CheatError(
            'block number must be less than or equal to the current block number',
          )
        }
        block.hashes = block.hashes.with(number, BigInt(hash))
        outdateHistory(context)
      },
    ),
    cheat(
      'blobhashes(bytes32[] hashes)',
      'Sets the blob hashes of the transaction.',
      (context, [hashes]) => {
        requireBlobs(context.evm, 'blobhashes')
        cheatFees(context, { blobHashes: hashes.map(BigInt) })
      },
    ),
    cheat(
      'getBlobhashes() view returns (bytes32[] hashes)',
      'Reads the blob hashes of the transaction.',
      ({ evm, world }) => {
        requireBlobs(evm, 'getBlobhashes')
        return world.transaction.blobHashes.map(toWordHex)
      },
    ),
    cheat(
      'blobBaseFee(uint256 newBlobBaseFee)',
      'Sets the excess blob gas, from which `block.blobbasefee` follows.',
      ({ evm, block }, [excess]) => {
        requireBlobs(evm, 'blobBaseFee')
        block.excessBlobGas = requireUint64(excess, 'blob base fee')
        block.blobBaseFee = blobBaseFeeFor(excess, evm)
      },
    ),
    cheat(
      'getBlobBaseFee() view returns (uint256 blobBaseFee)',
      'Reads the value that `blobBaseFee` has set.',
      ({ block }) => block.excessBlobGas,
    ),
  ],
})
