// Turns programs into the scripts of Interpreter.sol.

import { AbiCoder, FunctionFragment, type ParamType, Transaction, toBeHex } from 'ethers'
import { ACCOUNTS, type Argument, type Program, SIGNER, type Step, stepsOf } from './program.ts'

/** What an argument stands for: the interpreter's code, or the hash of a transaction to fork at. */
export type Names = Readonly<Record<string, string>>

const VM = '0x7109709ecfa91a80626ff3989d68f67f5b1dd12d'
export const SELECTORS = ['0x11111111', '0x22222222'] as const
export const ALL_GAS = 0xffffffff

/** The interpreter's instructions, from 1. */
const OPS = `call staticcall delegatecall callcode create create2 sstore sload tstore tload log
  account context gas bubble revert invalid selfdestruct`.split(/\s+/)

const coder = AbiCoder.defaultAbiCoder()
/** ethers is slow, and programs repeat their calls. */
const calls = new Map<string, string>()

function resolve(type: ParamType, argument: Argument, names: Names): unknown {
  if (Array.isArray(argument)) {
    return argument.map((item, at) =>
      resolve(type.arrayChildren ?? (type.components?.[at] as ParamType), item, names),
    )
  }
  if (type.type === 'address') return ACCOUNTS[argument as keyof typeof ACCOUNTS]
  if (type.type === 'bytes32' && typeof argument === 'number') return toBeHex(argument, 32)
  return names[argument as string] ?? argument
}

function cheatCall(signature: string, args: readonly Argument[], names: Names): string {
  const key = JSON.stringify([signature, args])
  if (!calls.has(key)) {
    const { selector, inputs } = FunctionFragment.from(signature)
    const values = inputs.map((type, at) => resolve(type, args[at] as Argument, names))
    calls.set(key, selector + coder.encode(inputs, values).slice(2))
  }
  return calls.get(key) as string
}

interface Fields {
  subject?: string | number
  value?: number
  gas?: number
  data?: string
}

/** Gives hex digits with no prefix. `all` numbers the steps. */
export function encodeScript(steps: readonly Step[], names: Names, all = stepsOf(steps)): string {
  const digits = (value: number | string, size: number): string =>
    BigInt(value)
      .toString(16)
      .padStart(size * 2, '0')
  const encode = (step: Step): string => {
    const instruction = (
      op: string,
      { subject = 0, value = 0, gas = 0, data = '0x' }: Fields,
    ): string =>
      digits(OPS.indexOf(op) + 1, 1) +
      digits(all.indexOf(step), 2) +
      digits(subject, 20) +
      digits(value, 1) +
      digits(gas, 4) +
      digits(data.length / 2 - 1, 2) +
      data.slice(2)
    const cheat = (signature: string, args: readonly Argument[]): string =>
      instruction('call', { subject: VM, gas: ALL_GAS, data: cheatCall(signature, args, names) })

    if (step.op === 'cheat') return cheat(step.signature, step.args)
    if ('of' in step) return instruction(step.op, { subject: ACCOUNTS[step.of] })
    if ('key' in step) return instruction(step.op, { ...step, subject: step.key })
    if (!('body' in step)) return instruction(step.op, {})
    const body = encodeScript(step.body, names, all)
    if (!('to' in step)) return instruction(step.op, { ...step, data: `0x${body}` })
    const to = ACCOUNTS[step.to]
    if ('selector' in step)
      return instruction(step.op, { ...step, subject: to, data: step.selector + body })
    const { value, nonce, gasPrice } = step
    const data = SELECTORS[0] + body
    const transaction = Transaction.from({
      type: 0,
      chainId: 31337,
      gasLimit: 9e6,
      to,
      value,
      nonce,
      gasPrice,
      data,
    })
    transaction.signature = SIGNER.signingKey.sign(transaction.unsignedHash)
    return cheat(`${step.op}(bytes)`, [transaction.serialized])
  }
  return steps.map(encode).join('')
}

/** The ABI encoding of `bytes[]`, with a script for each stage. */
export function encodeProgram({ stages }: Program, names: Names): Buffer {
  const all = stepsOf(stages.flat())
  const word = (value: number): string => value.toString(16).padStart(64, '0')
  let offset = stages.length * 32
  const heads = [word(32), word(stages.length)]
  const tails = stages.map((steps) => {
    const script = encodeScript(steps, names, all)
    heads.push(word(offset))
    offset += 32 + script.length / 2
    return word(script.length / 2) + script
  })
  return Buffer.from([...heads, ...tails].join(''), 'hex')
}
