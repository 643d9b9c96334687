import { callTreeLines, type Mismatch, type StackFrame, type StackTrace } from '#analysis'
import { printable } from '#project'
import type { TestResult } from '#runner'
import type { Colors } from '../terminal.ts'

type Explanation = Pick<TestResult, 'mismatch' | 'stackTrace' | 'traces'>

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

/** The source is shown for the innermost frame, and for the innermost that is the project's own. */
function stackLines({ frames, note }: StackTrace, colors: Colors): string[] {
  const located = frames.filter(({ location }) => location)
  const quoted = [located[0], located.find(({ isDependency }) => !isDependency)]
  const entries = frames.map((frame) => {
    const text = quoted.includes(frame) ? frame.location?.text.trim() : undefined
    return [frameLine(frame, colors), ...(text ? [`       ${colors.bold(printable(text))}`] : [])]
  })
  const hidden = entries.length - 2 * FRAMES_AT_EACH_END
  if (hidden > 1)
    entries.splice(FRAMES_AT_EACH_END, hidden, [colors.dim(`  … ${hidden} more frames`)])
  return [...entries.flat(), ...(note ? [`  ${colors.yellow(printable(note))}`] : [])]
}

/** The innermost frame of the project's own, for the list of failures at the end. */
export function failurePlace({ stackTrace }: Explanation, colors: Colors): string[] {
  const frame = stackTrace?.frames.find(({ location, isDependency }) => location && !isDependency)
  return frame ? [frameLine(frame, colors)] : []
}

/** Where and why a test failed. */
export function failureDetails({ mismatch, stackTrace }: Explanation, colors: Colors): string[] {
  return [
    ...(mismatch ? mismatchLines(mismatch, colors) : []),
    ...(stackTrace ? stackLines(stackTrace, colors) : []),
  ]
}

export function traceLines({ traces = [] }: Explanation, colors: Colors): string[] {
  if (traces.length === 0) return []
  return ['Traces:', ...traces.flatMap(({ root }) => [...callTreeLines(root, colors), ''])]
}
