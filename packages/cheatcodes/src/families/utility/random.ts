import { type Address, type Hex, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { absolute } from '../../format/values.ts'
import { drawBelow, drawBytes, drawUint, type RandomStream, shuffle } from './random-stream.ts'

export interface RandomState {
  /** Starts from `settings.seed` at the first draw. Clear it to start again. */
  stream: RandomStream | undefined
}

const MAX_UINT256 = (1n << 256n) - 1n
const MAX_INT256 = (1n << 255n) - 1n
const MAX_UINT64 = (1n << 64n) - 1n
/** More than a contract can receive within forge's memory limit. */
const MAX_RANDOM_BYTES = 1n << 27n

function streamOf({ stateOf, settings }: HookContext<unknown>): RandomStream {
  const state = stateOf(random)
  state.stream ??= { seed: BigInt.asUintN(256, settings.seed), position: 0 }
  return state.stream
}

/** The next 256 bits of the generator that `setSeed` seeds. */
export function drawWord(context: HookContext<unknown>): bigint {
  return drawUint(streamOf(context), 256)
}

function checkBits(bits: bigint): number {
  if (bits > 256n) throw new CheatError('number of bits cannot exceed 256')
  return Number(bits)
}

/** forge spends 32 bits on each byte. */
function drawAddress(stream: RandomStream): Address {
  return toHex(drawBytes(stream, 80).filter((_, index) => index % 4 === 0))
}

function drawFixedBytes(stream: RandomStream, size: number): Hex {
  return toHex(drawBytes(stream, size).reverse())
}

function lesser(left: bigint, right: bigint): bigint {
  return left < right ? left : right
}

function drawUnsignedBetween(stream: RandomStream, min: bigint, max: bigint): bigint {
  const bits = 8 + Number(drawBelow(stream, 249n))
  return min + (BigInt.asUintN(bits, drawUint(stream, 128)) % lesser(max - min + 1n, MAX_UINT256))
}

function drawSignedBetween(stream: RandomStream, min: bigint, max: bigint): bigint {
  const bits = 8 + Number(drawBelow(stream, 248n))
  const signed = BigInt.asIntN(bits, drawUint(stream, 128))
  const offset = absolute(signed) % lesser(max - min + 1n, MAX_INT256)
  return signed < 0n ? max - offset : min + offset
}

function drawAnother(
  stream: RandomStream,
  [current, min, max]: readonly [bigint, bigint, bigint],
  drawBetween: typeof drawSignedBetween,
): bigint {
  if (min >= max || current < min || current > max) {
    throw new CheatError(`cannot bound ${current} in [${min}, ${max}] range`)
  }
  let candidate = current
  while (candidate === current) candidate = drawBetween(stream, min, max)
  return candidate
}

export const random = defineCheatcodes({
  name: 'random',
  address: VM_ADDRESS,
  state: (): RandomState => ({ stream: undefined }),
  cheats: (cheat) => [
    cheat(
      'setSeed(uint256 seed)',
      'Restarts the random values from a seed.',
      ({ state }, [seed]) => {
        state.stream = { seed, position: 0 }
      },
    ),
    cheat('randomUint() view returns (uint256)', 'Draws an unsigned integer.', drawWord),
    cheat(
      'randomUint(uint256 min, uint256 max) view returns (uint256)',
      'Draws an integer from `min` to `max`, both included.',
      (context, [min, max]) => {
        if (min > max) throw new CheatError('min must be less than or equal to max')
        return min + (drawWord(context) % (max - min + 1n))
      },
    ),
    cheat(
      'randomUint(uint256 bits) view returns (uint256)',
      'Draws an unsigned integer that fits in `bits` bits.',
      (context, [bits]) => BigInt.asUintN(checkBits(bits), drawWord(context)),
    ),
    cheat('randomInt() view returns (int256)', 'Draws a signed integer.', (context) =>
      BigInt.asIntN(256, drawWord(context)),
    ),
    cheat(
      'randomInt(uint256 bits) view returns (int256)',
      'Draws a signed integer that fits in `bits` bits.',
      (context, [bits]) => BigInt.asIntN(checkBits(bits), drawWord(context)),
    ),
    cheat('randomAddress() view returns (address)', 'Draws an address.', (context) =>
      drawAddress(streamOf(context)),
    ),
    cheat(
      'randomBool() view returns (bool)',
      'Draws true or false.',
      (context) => drawUint(streamOf(context), 32) >> 31n === 1n,
    ),
    cheat(
      'randomBytes(uint256 len) view returns (bytes)',
      'Draws `len` bytes.',
      (context, [len]) => {
        if (len <= MAX_RANDOM_BYTES) return drawBytes(streamOf(context), Number(len))
        const limit = len > MAX_UINT64 ? MAX_UINT64 : MAX_RANDOM_BYTES
        throw new CheatError(`bytes length cannot exceed ${limit}`)
      },
    ),
    cheat('randomBytes4() view returns (bytes4)', 'Draws four bytes.', (context) =>
      drawFixedBytes(streamOf(context), 4),
    ),
    cheat('randomBytes8() view returns (bytes8)', 'Draws eight bytes.', (context) =>
      drawFixedBytes(streamOf(context), 8),
    ),
    cheat(
      'shuffle(uint256[] array) returns (uint256[])',
      'Puts a list in random order.',
      (context, [array]) => shuffle(streamOf(context), array),
    ),
    cheat(
      'bound(uint256 current, uint256 min, uint256 max) view returns (uint256)',
      'Draws a value from `min` to `max` other than `current`, which must lie in that range.',
      (context, range) => drawAnother(streamOf(context), range, drawUnsignedBetween),
    ),
    cheat(
      'bound(int256 current, int256 min, int256 max) view returns (int256)',
      'Draws a value from `min` to `max` other than `current`, which must lie in that range.',
      (context, range) => drawAnother(streamOf(context), range, drawSignedBetween),
    ),
  ],
})
