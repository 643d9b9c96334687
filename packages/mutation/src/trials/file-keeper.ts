// Under switches and mutants, what tests write is wrong: gas figures, say, in a file under version
// control. So each file is put back once the test that changed it has ended.

import {
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  type Stats,
} from 'node:fs'
import { dirname, join } from 'node:path'

const EXACTLY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true }

/** A line of the log. Without a copy, there was nothing at the path. */
interface Entry {
  path: string
  copy?: string
}

/** What the threads of a run share. */
export interface Safe {
  /** Holds the log and the copies. They are on disk, so that they outlast a thread that is ended. */
  folder: string
  /** 1 while a thread has changes to undo. */
  lock: Int32Array
}

/** Undoes the changes that the log lists, last first. */
export function restoreFiles({ folder }: Safe): void {
  const log = join(folder, 'log')
  const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []
  for (const { path, copy } of lines.reverse().map((line): Entry => JSON.parse(line))) {
    if (copy) cpSync(copy, path, EXACTLY)
    else if (entryAt(path)) rmSync(path, { recursive: true, force: true })
  }
  for (const path of [log, folder]) rmSync(path, { recursive: true, force: true })
}

/** Undefined too for a path that the system refuses, as it then refuses the cheatcode. */
function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch {
    return undefined
  }
}

/** Keeps what one thread's tests change. Only one thread at a time has any changes. */
export class FileKeeper {
  /** Grows whenever changes are undone, those of a `setUp` among them. */
  restorations = 0
  private readonly safe: Safe
  private readonly logged = new Set<string>()

  constructor(safe: Safe) {
    this.safe = safe
  }

  get hasChanges(): boolean {
    return this.logged.size > 0
  }

  readonly keep = (changed: string): void => {
    const { folder, lock } = this.safe
    if (!this.hasChanges)
      while (Atomics.compareExchange(lock, 0, 0, 1) !== 0) Atomics.wait(lock, 0, 1)
    let path = changed
    while (!existsSync(dirname(path))) path = dirname(path)
    const stats = entryAt(path)
    const key = `${stats?.mode} ${path}`
    if (this.logged.has(key)) return
    this.logged.add(key)
    // A device or a pipe has no content to keep.
    if (stats && !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()) return
    mkdirSync(folder, { recursive: true })
    const copy = stats && join(folder, String(this.logged.size))
    if (copy) cpSync(path, copy, EXACTLY)
    appendFileSync(join(folder, 'log'), `${JSON.stringify({ path, copy })}\n`)
  }

  restore(): void {
    if (!this.hasChanges) return
    restoreFiles(this.safe)
    this.logged.clear()
    this.restorations++
    Atomics.store(this.safe.lock, 0, 0)
    Atomics.notify(this.safe.lock, 0)
  }
}
