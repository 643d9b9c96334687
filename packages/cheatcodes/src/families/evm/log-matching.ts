import { equalBytes, type Log, toHex } from '#evm'
import type { CheatSettings } from '../../settings.ts'
import { identifyEvent } from './known-events.ts'

/** Which parts of a log must be equal: topics 0 to 3, then the data. */
export type LogChecks = readonly [boolean, boolean, boolean, boolean, boolean]

const DATA = 4
const WORD_SIZE = 32

function differsInTopic(checks: LogChecks, expected: Log, actual: Log, index: number): boolean {
  const left = expected.topics[index]
  const right = actual.topics[index]
  return checks[index] === true && !!left && !!right && !equalBytes(left, right)
}

/** Compares topics and data, but not the emitter. */
export function logsMatch(checks: LogChecks, expected: Log, actual: Log): boolean {
  if (expected.topics.length !== actual.topics.length) return false
  for (let index = 0; index < actual.topics.length; index++) {
    if (differsInTopic(checks, expected, actual, index)) return false
  }
  return !checks[DATA] || equalBytes(expected.data, actual.data)
}

function words(data: Uint8Array): Uint8Array[] {
  return Array.from({ length: data.length / WORD_SIZE }, (_, index) =>
    data.subarray(index * WORD_SIZE, (index + 1) * WORD_SIZE),
  )
}

/** Names the two events, or the parameters in which two logs of the same event differ. */
export function describeLogMismatch(
  checks: LogChecks,
  expected: Log,
  actual: Log,
  isAnonymous: boolean,
  settings: CheatSettings,
): string {
  const [wanted, found] = isAnonymous
    ? []
    : [expected, actual].map((log) => identifyEvent(log, settings))
  const firstTopic = isAnonymous ? 0 : 1
  const differsInCount = expected.topics.length !== actual.topics.length
  if (differsInCount && wanted?.name === found?.name && settings.rules.countsMismatchedTopics) {
    const counts = [expected, actual].map(({ topics }) => Math.max(topics.length - firstTopic, 0))
    return `${found?.name ?? 'log'} indexed topic count mismatch: expected ${counts.join(', got ')}`
  }
  const differsInData = checks[DATA] && !equalBytes(expected.data, actual.data)
  const hasSameLayout =
    expected.data.length === actual.data.length && actual.data.length % WORD_SIZE === 0
  const isOtherEvent =
    differsInCount ||
    (!isAnonymous && differsInTopic(checks, expected, actual, 0)) ||
    (differsInData && !hasSameLayout)
  if (isOtherEvent) return `${found?.name ?? 'log'} != expected ${wanted?.name ?? 'log'}`

  const parametersOf = (log: Log): string[] =>
    [...log.topics.slice(firstTopic), ...(differsInData ? words(log.data) : [])].map(toHex)
  const actualParameters = parametersOf(actual)
  const differences = parametersOf(expected).flatMap((value, index) => {
    const topic = index + firstTopic
    const isChecked = topic >= expected.topics.length || checks[topic]
    if (!isChecked || value === actualParameters[index]) return []
    // forge takes the place of the word for that of a parameter, even where the two differ.
    const [left, right] = [wanted?.parameters[index], found?.parameters[index]]
    return left && right
      ? `${left.name}: expected=${left.value}, got=${right.value}`
      : `param ${index}: expected=${value}, got=${actualParameters[index]}`
  })
  const unnamed = isAnonymous ? 'anonymous log' : 'log'
  const subject = wanted && found ? `${wanted.name} param` : unnamed
  return `${subject} mismatch at ${differences.join(', ')}`
}
