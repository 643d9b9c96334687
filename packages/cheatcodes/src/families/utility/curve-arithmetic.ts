import type { WeierstrassPoint, WeierstrassPointCons } from '@noble/curves/abstract/weierstrass.js'
import { SECP256K1_ORDER } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

type Point = WeierstrassPoint<bigint>
type Curve = WeierstrassPointCons<bigint>
/** Affine with two, and homogeneous with three. */
type Coordinates = readonly [x: bigint, y: bigint, z?: bigint]

async function loadCurve(): Promise<Curve> {
  return (await import('@noble/curves/secp256k1.js')).secp256k1.Point
}

/** The point at infinity is (0, 0), or (0, y, 0) for any other y. */
function pointAt(curve: Curve, [x, y, z]: Coordinates, name: string): Point {
  const { Fp } = curve
  const invalid = (): CheatError => new CheatError(`invalid secp256k1 ${name}`)
  if (![x, y, z ?? 1n].every((value) => Fp.isValid(value))) throw invalid()
  if (z === 0n) {
    if (x !== 0n || y === 0n) throw invalid()
    return curve.ZERO
  }
  if (x === 0n && y === 0n) return curve.ZERO
  const affine = { x: Fp.div(x, z ?? 1n), y: Fp.div(y, z ?? 1n) }
  if (Fp.sqr(affine.y) !== Fp.add(Fp.pow(affine.x, 3n), curve.CURVE().b)) throw invalid()
  return curve.fromAffine(affine)
}

async function add(first: Coordinates, second: Coordinates): Promise<Point> {
  const curve = await loadCurve()
  return pointAt(curve, first, 'first point').add(pointAt(curve, second, 'second point'))
}

async function multiply(point: Coordinates, scalar: bigint): Promise<Point> {
  return pointAt(await loadCurve(), point, 'point').multiplyUnsafe(scalar % SECP256K1_ORDER)
}

function asAffine(point: Point): [bigint, bigint] {
  const { x, y } = point.toAffine()
  return [x, y]
}

function asProjective(point: Point): [bigint, bigint, bigint] {
  return point.is0() ? [0n, 1n, 0n] : [...asAffine(point), 1n]
}

const AFFINE = 'pure returns (uint256 resultX, uint256 resultY)'
const PROJECTIVE = 'pure returns (uint256 resultX, uint256 resultY, uint256 resultZ)'

export const curveArithmetic = defineCheatcodes({
  name: 'curveArithmetic',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      `ecAddAffine(uint256 pointX1, uint256 pointY1, uint256 pointX2, uint256 pointY2) ${AFFINE}`,
      'Adds two points of secp256k1. The point at infinity is (0, 0).',
      (_, [x1, y1, x2, y2]) => add([x1, y1], [x2, y2]).then(asAffine),
    ),
    cheat(
      `ecAddProjective(uint256 pointX1, uint256 pointY1, uint256 pointZ1, uint256 pointX2, uint256 pointY2, uint256 pointZ2) ${PROJECTIVE}`,
      'Adds two points of secp256k1 in homogeneous coordinates. It gives (x, y, 1), or (0, 1, 0) for infinity.',
      (_, [x1, y1, z1, x2, y2, z2]) => add([x1, y1, z1], [x2, y2, z2]).then(asProjective),
    ),
    cheat(
      `ecMulAffine(uint256 pointX, uint256 pointY, uint256 scalar) ${AFFINE}`,
      "Multiplies a point of secp256k1 by a scalar, which is taken modulo the curve's order.",
      (_, [x, y, scalar]) => multiply([x, y], scalar).then(asAffine),
    ),
    cheat(
      `ecMulProjective(uint256 pointX, uint256 pointY, uint256 pointZ, uint256 scalar) ${PROJECTIVE}`,
      'Multiplies a point of secp256k1 in homogeneous coordinates by a scalar.',
      (_, [x, y, z, scalar]) => multiply([x, y, z], scalar).then(asProjective),
    ),
  ],
})
