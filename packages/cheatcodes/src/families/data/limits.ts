import { CheatError } from '../../cheat-error.ts'

const MEBIBYTE = 1 << 20

const MAX_DOCUMENT_SIZE = 64 * MEBIBYTE
const MAX_DOCUMENT_VALUES = 2_000_000
export const MAX_FILE_SIZE = 128 * MEBIBYTE
/** For answers that can be far larger than their arguments. */
const MAX_RESULT_SIZE = 128 * MEBIBYTE
/** For each of a program's two output streams. */
export const MAX_FFI_OUTPUT = 64 * MEBIBYTE
/** forge's limit for JSON. It also serves for TOML, paths into documents and type descriptions. */
export const MAX_NESTING = 127
/** Recursive steps in a path, and structs that repeat in a type, multiply what they unfold into. */
export const MAX_VISITED_VALUES = 10_000_000
export const MAX_TYPE_MEMBERS = 100_000
/** In milliseconds. Node fires a longer timer at once. */
export const LONGEST_TIMER = 2 ** 31 - 1

export function ensureDocumentFits(format: string, text: string, valueCount: number): void {
  if (text.length > MAX_DOCUMENT_SIZE) throw tooLarge(`the ${format} text`, MAX_DOCUMENT_SIZE)
  if (valueCount > MAX_DOCUMENT_VALUES) {
    throw new CheatError(`the ${format} text has more than ${MAX_DOCUMENT_VALUES} values`)
  }
}

export function ensureResultFits(size: number): void {
  if (size > MAX_RESULT_SIZE) throw tooLarge('the result', MAX_RESULT_SIZE)
}

export function tooLarge(what: string, limit: number): CheatError {
  return new CheatError(`${what} is larger than the limit of ${limit / MEBIBYTE} MiB`)
}
