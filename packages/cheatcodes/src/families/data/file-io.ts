import { Buffer } from 'node:buffer'
import { closeSync, openSync, readSync, writeFileSync } from 'node:fs'
import { getSystemErrorMap } from 'node:util'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import { MAX_FILE_SIZE, tooLarge } from './limits.ts'
import { writablePath } from './permissions.ts'

const CHUNK_SIZE = 1 << 16

/** The C library's wording, where libuv's differs by more than its first letter. */
const SYSTEM_MESSAGES: Record<string, string> = {
  EEXIST: 'File exists',
  EISDIR: 'Is a directory',
  ELOOP: 'Too many levels of symbolic links',
  ENAMETOOLONG: 'File name too long',
}

/** A failed system call in forge's words. Any other error is thrown again. */
export function describeSystemError(error: unknown): string {
  const { code = '', errno = 0 } = error as NodeJS.ErrnoException
  if (code === 'ERR_INVALID_ARG_VALUE') return 'file name contained an unexpected NUL byte'
  const text = SYSTEM_MESSAGES[code] ?? getSystemErrorMap().get(errno)?.[1]
  if (text === undefined) throw error
  return `${text.charAt(0).toUpperCase()}${text.slice(1)} (os error ${Math.abs(errno)})`
}

/** Turns a failed system call into a revert, whose message starts with `failure` if there is one. */
export function attempt<Result>(failure: string | undefined, work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    if (error instanceof CheatError) throw error
    throw new CheatError((failure ? `${failure}: ` : '') + describeSystemError(error))
  }
}

export function withOpenFile<Result>(
  path: string,
  flags: 'r' | 'w' | 'a',
  work: (descriptor: number) => Result,
): Result {
  const descriptor = attempt(`failed to open file ${quote(path)}`, () => openSync(path, flags))
  try {
    return work(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Why bytes that are not UTF-8 are not, in Rust's words. */
function describeInvalidUtf8(bytes: Buffer): string {
  let index = 0
  for (const character of bytes.toString()) {
    if (character === '\ufffd' && bytes.toString('hex', index, index + 3) !== 'efbfbd') break
    const point = character.codePointAt(0) ?? 0
    index += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4
  }
  // The decoder replaces the longest run of bytes that could have begun a character.
  let size = 1
  const isOneFault = (end: number): boolean => bytes.toString('utf8', index, end).length === 1
  while (index + size < bytes.length && isOneFault(index + size + 1)) size++
  const lead = bytes[index] ?? 0
  return index + size === bytes.length && lead >= 0xc2 && lead <= 0xf4
    ? `incomplete utf-8 byte sequence from index ${index}`
    : `invalid utf-8 sequence of ${size} bytes from index ${index}`
}

/** Reverts for bytes that are not UTF-8. Tests see a byte-order mark, as they do under forge. */
export function decodeText(bytes: Buffer, failure?: string, keepsMark = true): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: keepsMark }).decode(bytes)
  } catch {
    throw new CheatError((failure ? `${failure}: ` : '') + describeInvalidUtf8(bytes))
  }
}

/** Expects a path that has been held against the permissions. */
export function readBytes(path: string): Buffer {
  return withOpenFile(path, 'r', (descriptor) => {
    // A device or a pipe has no size to check beforehand.
    const chunks: Buffer[] = []
    for (let total = 0; total <= MAX_FILE_SIZE; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_SIZE)
      const size = attempt(`failed to read from ${quote(path)}`, () => readSync(descriptor, chunk))
      if (size === 0) return Buffer.concat(chunks)
      chunks.push(chunk.subarray(0, size))
      total += size
    }
    throw tooLarge(quote(path), MAX_FILE_SIZE)
  })
}

/** Expects a path that has been held against the permissions. */
export function readText(path: string, { keepsMark = true } = {}): string {
  return decodeText(readBytes(path), `failed to read from ${quote(path)}`, keepsMark)
}

/** Replaces a file's content, or with `'a'` adds to it, if the permissions allow. */
export function writeAllowedFile(
  settings: CheatSettings,
  path: string,
  content: string | Uint8Array,
  flags: 'w' | 'a' = 'w',
): void {
  const real = writablePath(settings, path)
  settings.beforeFileChange?.(real)
  withOpenFile(real, flags, (descriptor) =>
    attempt(`failed to write to ${quote(real)}`, () => writeFileSync(descriptor, content)),
  )
}
