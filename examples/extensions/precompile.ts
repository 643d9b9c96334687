import { createHash } from 'node:crypto'
import { definePrecompile } from 'cheatvm'

export const sha512 = definePrecompile({
  address: '0x0000000000000000000000000000000000000400',
  gas: (input) => 60n + 12n * BigInt(Math.ceil((input.length - 2) / 64)),
  run: (input) => createHash('sha512').update(input.slice(2), 'hex').digest(),
})
