import { randomUUID } from 'node:crypto'
import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import stubborn from 'stubborn-fs'
import { ProjectError } from './errors.ts'
import { isFile, stat } from './files.ts'

/** Windows refuses to rename over a file while an editor or a virus scanner has it open. */
const RENAME_TIMEOUT_MS = 2000

function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    writeFileSync(draft, content, { mode })
    // The umask has narrowed the mode.
    if (mode !== undefined) chmodSync(draft, mode)
    stubborn.retry.renameSync({ timeout: RENAME_TIMEOUT_MS })(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}

function cannotWrite(path: string, cause: unknown): ProjectError {
  const reason = (cause as Error).message
  return new ProjectError(`Cannot write ${path}: ${reason}. Check free space and permissions.`)
}

/**
 * Readers see the old content or the new one, even if this process is killed. A file keeps its
 * mode, a link is followed, and a device or a pipe is written to.
 */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  try {
    mkdirSync(dirname(path), { recursive: true })
    const target = stat(path)
    if (target?.isFile()) {
      accessSync(path, constants.W_OK)
      replaceFile(realpathSync(path), content, target.mode)
    } else if (lstatSync(path, { throwIfNoEntry: false })) writeFileSync(path, content)
    else replaceFile(path, content)
  } catch (cause) {
    // In a read-only project, a file that is up to date is no failure.
    if (isFile(path) && readFileSync(path).equals(Buffer.from(content))) return
    throw cannotWrite(path, cause)
  }
}

/** Throws what `writeAtomically` would, before the work of making the content. Makes the folder. */
export function checkWritable(path: string): void {
  const target = stat(path)
  if (target?.isDirectory())
    throw new ProjectError(`Cannot write ${path}: it is a folder. Give the name of a file.`)
  try {
    mkdirSync(dirname(path), { recursive: true })
    if (target) accessSync(path, constants.W_OK)
    if (!target || target.isFile())
      accessSync(dirname(target ? realpathSync(path) : path), constants.W_OK)
  } catch (cause) {
    throw cannotWrite(path, cause)
  }
}

/** Writes what only saves a later run some work, so that a failure to write it is no error. */
export function writeCached(path: string, content: string): void {
  try {
    writeAtomically(path, content)
  } catch {}
}

/** Makes the folder if need be. */
export function isWritableFolder(path: string): boolean {
  try {
    mkdirSync(path, { recursive: true })
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}
