// What a run of a program showed, as named values that can be compared one by one.

/** By name, in the order in which they were seen. A name that starts with a step's number is that step's. */
export type Observations = Map<string, string>

export interface Difference {
  readonly name: string
  readonly forge: string | undefined
  readonly cheatvm: string | undefined
}

const TRACE_MARK = 'feedc0de'
/** The numbers of stages, as in Interpreter.sol. */
export const FIRST_HANDLER_CALL = 2
export const FIRST_CHECK = 128

/** A frame's output is its own trace, unless a cheatcode has replaced it. */
function readTrace(digits: string, suffix: string, into: Observations): void {
  let at = TRACE_MARK.length
  const take = (size: number): string => {
    at += size * 2
    return digits.slice(at - size * 2, at)
  }
  while (at < digits.length) {
    const step = Number.parseInt(take(2), 16)
    const gas = BigInt.asIntN(64, BigInt(`0x0${take(8)}`))
    const word = BigInt(`0x0${take(32)}`)
    const output = take(Number.parseInt(take(32), 16))
    const isTrace = output.startsWith(TRACE_MARK)
    if (isTrace) readTrace(output, suffix, into)
    into.set(`${step} result${suffix}`, `0x${word.toString(16)}`)
    into.set(`${step} output${suffix}`, isTrace ? 'a trace' : output)
    into.set(`${step} gas${suffix}`, String(gas))
  }
}

/** Reads the lines that the interpreter wrote, by seat. The last seat is the last to have started. */
export function readTraces(text: string): Map<number, Observations> {
  const seats = new Map<number, Observations>()
  for (const line of text.split('\n').filter(Boolean)) {
    const seat = Number(line.slice(0, 3))
    const stage = Number.parseInt(line.slice(5, 7), 16)
    const seen: Observations = seats.get(seat) ?? new Map()
    seats.set(seat, seen)
    if (line.length === 7 || seen.has(`stage ${stage}`)) continue
    readTrace(line.slice(7), stage < FIRST_CHECK ? '' : ` after ${stage - FIRST_CHECK} calls`, seen)
    seen.set(`stage ${stage}`, 'ended')
  }
  return seats
}

export function differences(forge: Observations, cheatvm: Observations): Difference[] {
  return [...new Set([...forge.keys(), ...cheatvm.keys()])]
    .filter((name) => forge.get(name) !== cheatvm.get(name))
    .map((name) => ({ name, forge: forge.get(name), cheatvm: cheatvm.get(name) }))
}

/** Long outputs are shown as words without their leading zeros, and as text where they are text. */
export function describeValue(value = 'nothing'): string {
  if (!/^[0-9a-f]{64,}$/.test(value)) return value
  const start = value.length % 64
  const text = Buffer.from(value.slice(start + 128), 'hex')
    .toString('latin1')
    .replace(/\0+$/, '')
  if (/^[ -~\n]{4,}$/.test(text)) return JSON.stringify(text)
  const words = value.slice(start).match(/.{64}/g) ?? []
  return [value.slice(0, start), ...words.map((word) => word.replace(/^0+(?=.)/, ''))].join(' ')
}
