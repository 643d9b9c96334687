import {
  type Mismatch,
  printable,
  type StackFrame,
  type StackTrace,
  type TestResult,
} from '../../../runner/src/index.ts'
import type { Colors } from '../terminal.ts'
import { callTreeLines } from './call-tree.ts'

/** Of a deep recursion, so many frames are shown at each end. */
const FRAMES_AT_EACH_END = 15

function mismatchLines({ expected, actual }: Mismatch, { green, red }: Colors): string[] {
  return [
    `  ${green('Expected:')} ${printable(expected)}`,
    `  ${red('Nearest: ')} ${printable(actual)}`,
  ]
}

function frameLine({ name, location }: StackFrame, { dim }: Colors): string {
  const place = location
    ? ` ${dim('(')}${printable(location.source)}:${location.line}${dim(')')}`
    : ''
  return `  ${dim('at')} ${printable(name)}${place}`
}

function stackLines({ frames, note }: StackTrace, colors: Colors): string[] {
  const lines = frames.map((frame) => frameLine(frame, colors))
  const hidden = lines.length - 2 * FRAMES_AT_EACH_END
  if (hidden > 1) lines.splice(FRAMES_AT_EACH_END, hidden, colors.dim(`  … ${hidden} more frames`))
  const innermost = frames.find(({ location }) => location)?.location
  return [
    ...(innermost
      ? [`  ${colors.dim(`${innermost.line} |`)} ${printable(innermost.text.trim())}`]
      : []),
    ...lines,
    ...(note ? [`  ${colors.yellow(note)}`] : []),
  ]
}

/** Where and why a test failed. */
export function failureDetails({ mismatch, stackTrace }: TestResult, colors: Colors): string[] {
  return [
    ...(mismatch ? mismatchLines(mismatch, colors) : []),
    ...(stackTrace ? stackLines(stackTrace, colors) : []),
  ]
}

export function traceLines({ traces = [] }: TestResult, colors: Colors): string[] {
  if (traces.length === 0) return []
  return ['Traces:', ...traces.flatMap(({ root }) => [...callTreeLines(root, colors), ''])]
}
