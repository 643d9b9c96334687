import { type ComparingCall, ComparisonKind, keccak256 } from '#evm'

const { equality, signed, unsigned } = ComparisonKind

let calls: ComparingCall[] | undefined

function overloads(name: string, type: string, kind: number): ComparingCall[] {
  return ['', ',string'].map((message) => {
    const signature = `${name}(${type},${type}${message})`
    return { selector: keccak256(Buffer.from(signature)).slice(0, 4), kind }
  })
}

/** The assertion cheatcodes that an input can be steered to break. */
export function comparingAssertions(): readonly ComparingCall[] {
  calls ??= [
    ...['assertLt', 'assertLe', 'assertGt', 'assertGe'].flatMap((name) => [
      ...overloads(name, 'uint256', unsigned),
      ...overloads(name, 'int256', signed),
    ]),
    ...['uint256', 'int256', 'address', 'bytes32'].flatMap((type) =>
      overloads('assertNotEq', type, equality),
    ),
  ]
  return calls
}
