// Generates small worlds of contracts that call, create and destroy one another.

import fc from 'fast-check'

const hex = (value, bytes) => value.toString(16).padStart(bytes * 2, '0')
const address = (value) => `0x${hex(value, 20)}`

export const SENDER = address(0xaaaan)
export const CONTRACTS = [0xc0n, 0xc1n, 0xc2n].map(address)
/** Its code is an EIP-7702 delegation to the last contract. */
export const DELEGATOR = address(0xd0n)

export function push(value) {
  const bytes = Math.max(1, Math.ceil(value.toString(16).length / 2))
  return hex(0x5f + bytes, 1) + hex(value, bytes)
}

/** An opcode with its inputs, first input first. */
export const op = (opcode, ...inputs) => inputs.toReversed().join('') + hex(opcode, 1)

const EDGES = [0n, 1n, 2n, 7n, 31n, 32n, 33n, 255n, 256n, 257n].concat(
  [32n, 63n, 64n, 127n, 128n, 160n, 192n, 255n].flatMap((bits) => [
    (1n << bits) - 1n,
    1n << bits,
    (1n << bits) + 1n,
  ]),
  [1n, 2n, 256n, 1n << 64n, 1n << 128n].map((less) => (1n << 256n) - less),
)

export const word = fc.oneof(
  fc.constantFrom(...EDGES),
  fc
    .tuple(fc.bigInt(0n, (1n << 256n) - 1n), fc.bigInt(0n, 255n))
    .map(([bits, shift]) => bits >> shift),
  fc
    .array(fc.constantFrom(0n, 1n, 0x7fffffffn, 0x80000000n, 0xfffffffen, 0xffffffffn), {
      minLength: 8,
      maxLength: 8,
    })
    .map((limbs) => limbs.reduce((value, limb) => (value << 32n) | limb)),
)

const small = (most) => fc.bigInt(0n, BigInt(most)).map(push)
const rarely = (rare, usual) =>
  fc.oneof({ weight: 1, arbitrary: rare }, { weight: 40, arbitrary: usual })
const apply = (opcodes, ...inputs) =>
  fc.tuple(fc.constantFrom(...opcodes), ...inputs).map((parts) => op(...parts))

const PRECOMPILES = [1n, 2n, 3n, 4n, 5n, 6n, 7n, 9n, 0x0bn, 0x100n]
const account = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.constantFrom(...CONTRACTS, DELEGATOR).map((text) => push(BigInt(text))),
  },
  { weight: 1, arbitrary: fc.constantFrom(...PRECOMPILES, 0xaaaan, 0xeeeen).map(push) },
  { weight: 1, arbitrary: fc.constant(op(0x51, push(0x1e0n))) },
)
const offset = rarely(word.map(push), small(200))
const size = rarely(word.map(push), small(70))

export const BINARY = [
  1, 2, 3, 4, 5, 6, 7, 0x0a, 0x0b, 0x10, 0x11, 0x12, 0x13, 0x14, 0x16, 0x17, 0x18, 0x1a, 0x1b, 0x1c,
  0x1d,
]
const NULLARY = [
  0x30, 0x32, 0x33, 0x34, 0x36, 0x38, 0x3a, 0x3d, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46, 0x47, 0x48,
  0x58, 0x59, 0x5a,
]

/** Code that leaves one word on the stack. */
export const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    word.map(push),
    small(3),
    apply(BINARY, tie('expression'), tie('expression')),
    apply([8, 9], tie('expression'), tie('expression'), tie('expression')),
    apply([0x15, 0x19, 0x35, 0x40], tie('expression')),
    rarely(fc.oneof(apply([0x4a, 0x5f]), apply([0x1e, 0x49, 0x5c], small(2))), apply(NULLARY)),
    apply([0x31, 0x3b, 0x3f], account),
    apply([0x51, 0x35], offset),
    apply([0x54], small(2)),
    apply([0x20], offset, size),
  ),
}))

const keep = (code) => fc.tuple(code, small(5)).map(([value, slot]) => op(0x55, slot, value))
const gas = fc.oneof(fc.constant('5a'), small(3000), small(40_000))
const value = fc.constantFrom(0n, 0n, 1n, 600n, 5000n).map(push)

const ending = fc.oneof(
  { weight: 8, arbitrary: apply([0xf3], offset, size) },
  { weight: 3, arbitrary: apply([0xfd], offset, size) },
  { weight: 3, arbitrary: apply([0xff], account) },
  { weight: 2, arbitrary: fc.constantFrom('', '00', 'fe', '0c', '01', '600056', '7f01') },
)

const INIT_CODES = [
  '',
  '60016000f3',
  '60ef60005360016000f3',
  '60006000fd',
  'fe',
  '33ff',
  '6001600155',
  '6133ff6000526002601ef3',
  '6160016000f3',
]
const creation = fc
  .tuple(fc.constantFrom(...INIT_CODES), value, fc.option(small(1)))
  .map(([code, amount, salt]) => {
    const range = [amount, push(BigInt(32 - code.length / 2)), push(BigInt(code.length / 2))]
    const create = salt ? op(0xf5, ...range, salt) : op(0xf0, ...range)
    // The address is kept in memory, where later statements can call it.
    return op(0x52, push(0n), push(BigInt(`0x0${code}`))) + op(0x52, push(0x1e0n), create)
  })

const simple = fc.oneof(
  { weight: 3, arbitrary: apply([0x55], small(2), fc.oneof(small(2), expression)) },
  { weight: 2, arbitrary: apply([0x52, 0x53], offset, expression) },
  {
    weight: 2,
    arbitrary: keep(apply([0xf1, 0xf1, 0xf2], gas, account, value, offset, size, offset, size)),
  },
  { weight: 2, arbitrary: keep(apply([0xf4, 0xfa], gas, account, offset, size, offset, size)) },
  { weight: 1, arbitrary: creation },
  { weight: 1, arbitrary: apply([0x37, 0x39], offset, offset, size) },
  {
    weight: 1,
    arbitrary: fc.oneof(
      apply([0x3c], account, offset, offset, size),
      apply([0x3e], offset, small(1), fc.constant('3d')),
    ),
  },
  {
    weight: 1,
    arbitrary: fc.oneof(
      apply([0x5d], small(2), expression),
      apply([0x5e], offset, offset, size),
      keep(apply([0x5c], small(2))),
    ),
  },
  {
    weight: 1,
    arbitrary: fc.oneof(
      apply([0xa0], offset, size),
      apply([0xa2], offset, size, expression, expression),
    ),
  },
  {
    weight: 1,
    arbitrary: keep(
      fc
        .tuple(expression, expression, fc.constantFrom('9050', '819150', '80915050', '5090'))
        .map(([a, b, shuffle]) => push(9n) + a + b + shuffle),
    ),
  },
)

/** Jumps are relative to PC, so that a statement can stand anywhere. */
const forward = (body) => `61${hex(body.length / 2 + 3, 2)}580157${body}5b`
const statement = fc.oneof(
  { weight: 6, arbitrary: simple },
  {
    weight: 1,
    arbitrary: fc
      .tuple(
        expression,
        fc.oneof(
          simple,
          ending.filter((code) => code !== '7f01'),
        ),
      )
      .map(([test, body]) => test + forward(body)),
  },
)

/** Repeats its statements with a jump to a constant, which the translator treats apart. */
export const program = fc
  .tuple(fc.array(statement, { maxLength: 7 }), ending, fc.boolean())
  .map(([statements, end, loops]) => {
    const body = statements.join('')
    return (
      (loops ? `5b${body}${op(0x54, push(9n))}${op(0x55, push(9n), push(1n))}15600057` : body) + end
    )
  })

export const scenario = fc.record({
  programs: fc.tuple(program, program, program),
  storage: fc.array(fc.bigInt(0n, 2n), { minLength: 3, maxLength: 3 }),
  data: fc.uint8Array({ maxLength: 40 }),
  gasLimit: fc.oneof(fc.bigInt(23_000n, 90_000n), fc.constant(400_000n)),
})

const anyOf = (...opcodes) => fc.constantFrom(...opcodes.map((opcode) => hex(opcode, 1)))
const dup = fc.oneof(anyOf(0x80, 0x81, 0x82), anyOf(0x83, 0x8e, 0x8f))
const anySwap = fc.integer({ min: 0x90, max: 0x9f }).map((opcode) => hex(opcode, 1))
const BRANCH = 'branch'
const JUMP = 'jump'

/** Opcodes in any order on a deep stack, with jumps to constants: what the translator rearranges. */
export const shuffle = fc
  .tuple(
    fc.array(fc.oneof(word, fc.bigInt(0n, 70n)), { minLength: 8, maxLength: 8 }),
    fc.array(
      fc.oneof(
        { weight: 3, arbitrary: dup },
        { weight: 3, arbitrary: fc.oneof(word.map(push), small(200)) },
        { weight: 2, arbitrary: anyOf(0x90, 0x90, 0x91, 0x9f, 0x50) },
        { weight: 2, arbitrary: anySwap },
        { weight: 3, arbitrary: anyOf(...BINARY, 3, 0x1b, 8, 9, 0x54, 0x58) },
        { weight: 2, arbitrary: anyOf(0x15, 0x15, 0x19, 0x35, 0x10, 0x11, 0x14) },
        { weight: 2, arbitrary: fc.constantFrom(BRANCH, BRANCH, BRANCH, JUMP) },
        {
          weight: 1,
          arbitrary: fc
            .tuple(small(300), fc.constantFrom('80', '9081'), anyOf(0x51, 0x52))
            .map((parts) => parts.join('')),
        },
      ),
      { minLength: 20, maxLength: 90 },
    ),
  )
  .map(([words, steps]) => {
    let code = words.map(push).join('') + '87'.repeat(120)
    for (const step of steps) {
      const after = `61${hex(code.length / 2 + 6, 2)}`
      // A branch that is not taken inverts the top of the stack. The jump is like a function's return.
      code += { [BRANCH]: `${after}575b195b`, [JUMP]: `${after}9090565b` }[step] ?? step
    }
    return `${code}${'5952'.repeat(24)}${op(0xf3, push(0n), '59')}`
  })
