import { Buffer } from 'node:buffer'
import { toBigInt } from '../bytes.ts'
import { onCurve } from './curve.ts'
import { power, toSizedBytes } from './modular.ts'

export const BLS_ORDER = 0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001n
const PRIME =
  0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaabn

const G1 = [
  0x17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bbn,
  0x8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1n,
]
const G2 = [
  0x024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8n,
  0x13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7en,
  0x0ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801n,
  0x0606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79ben,
]
/** G2 times the secret of Ethereum's ceremony: all that a verifier needs of the trusted setup. */
const SECRET_G2 = [
  0x185cbfee53492714734429b7b38608e23926c911cceceac9a36851477ba4c60b087041de621000edc98edada20c1def2n,
  0x15bfd7dd8cdeb128843bc287230af38926187075cbfbefa81009a2ce615ac53d2914e5870cb452d2afaaab24f3499f72n,
  0x014353bdb96b626dd7d5ee8599d1fca2131569490e28de18e82451a496a9c9794ce26d105941f383ee689bfbbb832a99n,
  0x1666c54b0a32529503432fcae0181b4bef79de09fc63671fda5ed1ba9bfa07899495346f3d7ac9cd23048ef30d0a154fn,
]

/** The three high bits of a compressed point. */
const [COMPRESSED, INFINITE, LARGER_Y] = [4n, 2n, 1n]

const encode = (elements: bigint[]): Uint8Array =>
  Buffer.concat(elements.map((element) => toSizedBytes(element, 64)))

/** Whether the result is a valid point is for the curve to say. */
function decompress(bytes: Uint8Array): Uint8Array | undefined {
  const number = toBigInt(bytes)
  const [flags, x] = [number >> 381n, BigInt.asUintN(381, number)]
  if (flags === (COMPRESSED | INFINITE) && x === 0n) return encode([0n, 0n])
  if ((flags & ~LARGER_Y) !== COMPRESSED) return undefined
  const root = power(x ** 3n + 4n, toSizedBytes((PRIME + 1n) / 4n, 48), PRIME)
  return encode([x, 2n * root > PRIME === Boolean(flags & LARGER_Y) ? root : PRIME - root])
}

/** Whether the committed polynomial has the value `y` at `z`, by EIP-4844. */
export function isKzgProof(
  commitment: Uint8Array,
  z: bigint,
  y: bigint,
  proof: Uint8Array,
): boolean {
  const [committed, quotient] = [decompress(commitment), decompress(proof)]
  if (!committed || !quotient || z >= BLS_ORDER || y >= BLS_ORDER) return false
  // The claim is that commitment − y = proof · (secret − z).
  const terms = [
    [encode(G1), toSizedBytes(y, 32)],
    [committed, toSizedBytes(BLS_ORDER - 1n, 32)],
    [quotient, toSizedBytes(BLS_ORDER - z, 32)],
  ]
  return onCurve('bls12381', (curve) => {
    const sum = curve.sumOfMultiples(1, Buffer.concat(terms.flat()))
    if (!sum) return false
    return (
      curve.checkPairing(Buffer.concat([sum, encode(G2), quotient, encode(SECRET_G2)])) === true
    )
  })
}
