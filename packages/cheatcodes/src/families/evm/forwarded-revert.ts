import { type Frame, Opcode, pushSize, toBigInt } from '#evm'
import { expansionGas, wordsOf } from './memory-ranges.ts'

/** Solidity takes fewer instructions than this to pass a revert on. */
const MAX_STEPS = 64

const GAS: Readonly<Record<number, bigint>> = {
  [Opcode.JumpDest]: 1n,
  [Opcode.Pop]: 2n,
  [Opcode.Push0]: 2n,
  [Opcode.ReturnDataSize]: 2n,
  [Opcode.Jump]: 8n,
  [Opcode.JumpI]: 10n,
}
const USUAL_GAS = 3n

/**
 * What a frame would still spend if the CALL that it is making failed with data of this size. It is
 * undefined if the code does more than pass that data on, as a `catch` does.
 */
export function gasOfForwardedRevert(frame: Frame, dataSize: number): bigint | undefined {
  const { code, memory } = frame
  // The top comes first, and is the call's result. What lies below it is only ever moved about.
  const stack = new Array<bigint>(MAX_STEPS).fill(0n)
  const pop = (): bigint => stack.shift() ?? 0n
  let position = frame.programCounter + 1
  let gas = 0n
  let hasCopied = false
  for (let step = 0; step < MAX_STEPS; step++) {
    const opcode = code[position++] ?? Opcode.Stop
    if (opcode === Opcode.Revert) return hasCopied ? gas : undefined
    gas += GAS[opcode] ?? USUAL_GAS
    if (opcode >= Opcode.Push0 && opcode <= Opcode.Push32) {
      const start = position
      position += pushSize(opcode)
      stack.unshift(toBigInt(code.subarray(start, position)))
    } else if (opcode >= Opcode.Dup1 && opcode < Opcode.Swap1) {
      stack.unshift(stack[opcode - Opcode.Dup1] ?? 0n)
    } else if (opcode >= Opcode.Swap1 && opcode <= Opcode.Swap16) {
      const top = pop()
      stack.unshift(...stack.splice(opcode - Opcode.Swap1, 1, top))
    } else if (opcode === Opcode.IsZero) stack.unshift(BigInt(pop() === 0n))
    else if (opcode === Opcode.Pop) pop()
    else if (opcode === Opcode.Jump) position = Number(pop())
    else if (opcode === Opcode.JumpI) {
      const destination = Number(pop())
      if (pop() !== 0n) position = destination
    } else if (opcode === Opcode.ReturnDataSize) stack.unshift(BigInt(dataSize))
    else if (opcode === Opcode.MLoad) {
      const offset = Number(pop())
      stack.unshift(toBigInt(memory.subarray(offset, offset + 32)))
    } else if (opcode === Opcode.ReturnDataCopy) {
      const [offset, , size] = [pop(), pop(), pop()]
      gas += 3n * wordsOf(size) + expansionGas(frame, { offset, size })
      hasCopied = true
    } else if (opcode !== Opcode.JumpDest) return undefined
  }
  return undefined
}
