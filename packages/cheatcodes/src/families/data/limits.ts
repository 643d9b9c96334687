import { CheatError } from '../../cheat-error.ts'

const MEBIBYTE = 1 << 20

export const MAX_JSON_SIZE = 64 * MEBIBYTE
export const MAX_JSON_VALUES = 2_000_000
export const MAX_TOML_SIZE = 4 * MEBIBYTE
export const MAX_FILE_SIZE = 128 * MEBIBYTE
/** For answers that can be far larger than their arguments. */
export const MAX_RESULT_SIZE = 128 * MEBIBYTE
/** For each of a program's two output streams. */
export const MAX_FFI_OUTPUT = 64 * MEBIBYTE
/** forge's limit for JSON. It also serves for TOML, paths into documents and type descriptions. */
export const MAX_NESTING = 127
/** Recursive steps in a path, and structs that repeat in a type, multiply what they unfold into. */
export const MAX_VISITED_VALUES = 10_000_000
export const MAX_TYPE_MEMBERS = 100_000
/** In milliseconds. Node fires a longer timer at once. */
export const LONGEST_TIMER = 2 ** 31 - 1

export function ensureResultFits(size: number): void {
  if (size > MAX_RESULT_SIZE) throw tooLarge('the result', MAX_RESULT_SIZE)
}

export function tooLarge(what: string, limit: number): CheatError {
  return new CheatError(`${what} is larger than the limit of ${limit / MEBIBYTE} MiB`)
}
