import { Buffer, isUtf8 } from 'node:buffer'
import { readSync } from 'node:fs'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import { attempt, withOpenFile } from './file-io.ts'
import { MAX_FILE_SIZE, tooLarge } from './limits.ts'

/** As much as forge reads ahead, so that a test that rewrites an open file sees the same lines. */
const CHUNK_SIZE = 8192

/** How far `readLine` has come in a file. It holds no descriptor, so it can be dropped at any time. */
export interface LineReader {
  position: number
  /** Bytes that were read ahead, one a character. */
  pending: string
}

function readChunk(path: string, position: number): string {
  const chunk = Buffer.allocUnsafe(CHUNK_SIZE)
  const size = withOpenFile(path, 'r', (descriptor) =>
    attempt(undefined, () => readSync(descriptor, chunk, { position })),
  )
  return chunk.toString('latin1', 0, size)
}

/** The next line without its ending, or an empty string at the end of the file. */
export function readLine(path: string, reader: LineReader): string {
  let line = ''
  while (!reader.pending.includes('\n')) {
    line += reader.pending
    if (line.length > MAX_FILE_SIZE) throw tooLarge(`a line of ${quote(path)}`, MAX_FILE_SIZE)
    reader.pending = readChunk(path, reader.position)
    reader.position += reader.pending.length
    if (reader.pending === '') break
  }
  const end = reader.pending.indexOf('\n') + 1
  const bytes = Buffer.from(line + reader.pending.slice(0, end), 'latin1')
  reader.pending = reader.pending.slice(end)
  if (!isUtf8(bytes)) throw new CheatError('stream did not contain valid UTF-8')
  return bytes.toString().replace(/\r?\n$/, '')
}
