// Call trees and stack frames as text.

import { VM_ADDRESS } from '#cheatcodes'
import { checksumAddress } from '#evm'
import { printable } from '#project'
import type { StackFrame, TraceCall, TraceLog } from './types.ts'

type Colors = Record<'blue' | 'cyan' | 'green' | 'red' | 'yellow', (text: string) => string>

const PLAIN: Colors = { blue: String, cyan: String, green: String, red: String, yellow: String }
const BRANCH = '├─ '
const LAST_BRANCH = '└─ '
const TRUNK = '│   '
const SMALL_WORD = 1_000_000n

/** How the call ended, under forge's names. */
export function endingOf({ status, reason, output, address, label }: TraceCall): string {
  if (status !== 'success') return reason ?? 'Revert'
  const isAnswered = address === VM_ADDRESS || label === 'PRECOMPILES'
  return output === '0x' && !isAnswered ? 'Stop' : 'Return'
}

function isCreation({ kind }: TraceCall): boolean {
  return kind === 'create' || kind === 'create2'
}

function describeCall(
  call: TraceCall,
  paint: (text: string) => string,
  { yellow }: Colors,
): string {
  const { kind, label, value, data } = call
  const address = checksumAddress(call.address)
  if (isCreation(call)) return `${yellow('→ new')} ${printable(label ?? '<unknown>')}@${address}`
  const hasSelector = data.length >= 10
  const name =
    call.function?.signature.replace(/\(.*/, '') ?? (hasSelector ? data.slice(2, 10) : 'fallback')
  const args = call.function?.args.join(', ') ?? data.slice(hasSelector ? 10 : 2)
  const sent = value > 0n ? `{value: ${value}}` : ''
  const suffix = kind === 'call' ? '' : yellow(` [${kind}]`)
  return `${paint(printable(label ?? address))}::${paint(name)}${sent}(${printable(args)})${suffix}`
}

function describeResult(call: TraceCall): string {
  const { status, result, output } = call
  if (status === 'success' && isCreation(call)) return ` ${output.length / 2 - 1} bytes of code`
  const shown = result ?? (output === '0x' ? undefined : output)
  return shown === undefined ? '' : ` ${printable(shown)}`
}

function logLines({ event, topics, data }: TraceLog, { cyan }: Colors): string[] {
  if (event) {
    const args = event.args.map(([name, value]) => `${name}: ${printable(value)}`)
    return [`emit ${cyan(event.name)}(${args.join(', ')})`]
  }
  return [
    ...topics.map(
      (topic, index) => `${(index === 0 ? ' emit' : '').padEnd(6)}topic ${index}: ${cyan(topic)}`,
    ),
    `         data: ${cyan(data)}`,
  ]
}

function storageLines({ storage }: TraceCall): string[] {
  const word = (value: bigint): string =>
    value < SMALL_WORD ? String(value) : `0x${value.toString(16).padStart(64, '0')}`
  const lines = storage
    .filter(({ before, after }) => before !== after)
    .map(({ slot, before, after }) => `@ ${word(slot)}: ${word(before)} → ${word(after)}`)
  return lines.length > 0 ? [' storage changes:', ...lines] : []
}

function addCall(
  lines: string[],
  call: TraceCall,
  first: string,
  indent: string,
  colors: Colors,
): void {
  const paint =
    call.address === VM_ADDRESS
      ? colors.blue
      : call.status === 'success'
        ? colors.green
        : colors.red
  const addLeaf = (leaf: readonly string[]): void => {
    for (const [index, line] of leaf.entries())
      lines.push(indent + (index === 0 ? BRANCH : TRUNK) + line)
  }
  lines.push(`${first}[${call.gasUsed}] ${describeCall(call, paint, colors)}`)
  for (const step of call.steps) {
    if (step.kind === 'log') addLeaf(logLines(step, colors))
    else addCall(lines, step, indent + BRANCH, indent + TRUNK, colors)
  }
  addLeaf(storageLines(call))
  lines.push(`${indent}${LAST_BRANCH}${paint(`← [${endingOf(call)}]`)}${describeResult(call)}`)
}

/** A call and all that it did, in forge's layout. */
export function callTreeLines(root: TraceCall, colors = PLAIN): string[] {
  const lines: string[] = []
  addCall(lines, root, '  ', '    ', colors)
  return lines
}

/** In the form of V8's frames, which editors turn into links. */
export function stackLine({ name, location }: StackFrame): string {
  const place = location ? `${location.path}:${location.line}:${location.column}` : '<unknown>'
  return printable(`    at ${name} (${place})`)
}
