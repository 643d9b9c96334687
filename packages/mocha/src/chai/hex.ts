import { isHexString } from 'ethers'
import { overwrite } from './overwrite.ts'
import { refusePromise, show } from './values.ts'

type Judge = (subject: unknown, argument: unknown) => [holds: boolean, claim: string]

function hexOf(value: unknown): string {
  if (isHexString(value)) return value
  throw new TypeError(`expected hex text that starts with 0x, but got ${show(value)}`)
}

const numberIn = (value: unknown): bigint => BigInt(`0x0${hexOf(value).slice(2)}`)

const PROPERTIES: Record<string, Judge> = {
  properAddress: (subject) => [isHexString(subject, 20), 'be an address'],
  properPrivateKey: (subject) => [isHexString(subject, 32), 'be a private key'],
}

const METHODS: Record<string, Judge> = {
  hexEqual: (subject, other) => [numberIn(subject) === numberIn(other), `equal ${other} in hex`],
  properHex(subject, digits) {
    if (!Number.isInteger(digits)) {
      throw new TypeError(`properHex needs a number of digits, but got ${show(digits)}`)
    }
    return [hexOf(subject).length - 2 === digits, `have ${digits} hex digits`]
  },
}

/** Adds the assertions about hex text. */
export function describeHex(chai: Chai.ChaiStatic): void {
  for (const [name, judge] of Object.entries({ ...PROPERTIES, ...METHODS })) {
    chai.Assertion[name in METHODS ? 'addMethod' : 'addProperty'](name, () => {})
    // `overwrite` lets it follow `eventually`.
    overwrite(chai, name, ({ assertion, subject, args }) => {
      refusePromise(subject)
      const [holds, claim] = judge(subject, args[0])
      const start = `expected ${show(subject)}`
      assertion.assert(holds, `${start} to ${claim}`, `${start} not to ${claim}`, undefined)
    })
  }
}
