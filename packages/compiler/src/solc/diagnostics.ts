import { resolve } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { Config } from '../config/settings.ts'
import type { Diagnostic } from '../errors.ts'
import { isInside } from '../files.ts'
import type { SolcMessage } from './run.ts'

/** A missing licence and too much code do not matter in a test. */
const IGNORED_IN_TESTS = [1878, 5574]

function isIgnored({ severity, code = 0, source }: Diagnostic, config: Config): boolean {
  if (severity === 'error') return false
  if (config.ignoredErrorCodes.includes(code)) return true
  if (source === undefined) return false
  const isIn = (path: string): boolean => isInside(path, resolve(config.root, source))
  return (
    config.ignoredWarningsFrom.some(isIn) ||
    config.ignoredErrorCodesFrom.some(([path, codes]) => isIn(path) && codes.includes(code)) ||
    (source.endsWith('.t.sol') && IGNORED_IN_TESTS.includes(code))
  )
}

/** solc's messages, less the warnings that the config ignores. */
export function reportable(messages: readonly SolcMessage[], config: Config): Diagnostic[] {
  return messages
    .map(({ severity, errorCode, formattedMessage, message, sourceLocation }) => ({
      severity,
      code: errorCode === undefined ? undefined : Number(errorCode),
      source: sourceLocation?.file,
      offset: sourceLocation?.start,
      // The excerpt is the user's text, and goes to a terminal.
      text: stripVTControlCharacters(formattedMessage ?? message)
        .replace(/(?![\n\t])\p{Cc}/gu, ' ')
        .trimEnd(),
    }))
    .filter((diagnostic) => !isIgnored(diagnostic, config))
}
