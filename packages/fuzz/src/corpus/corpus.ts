import { existsSync, rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import { digest, listDirectory, ProjectError, readText, writeAtomically } from '#compiler'
import type { Subject } from '../fuzzer.ts'
import { folderOf, holdsSecret, isRecording, type Recording } from '../recordings.ts'
import { Bulletin } from './bulletin.ts'

const FORMAT = 'cheatvm-corpus'
const VERSION = 1
/** Entries that reach nothing of their own may do so again, as when a change is taken back. */
const MAX_SPARE_ENTRIES = 128

/** An entry that was on disk when the campaign began. */
export interface StoredEntry extends Recording {
  name: string
}

type Message = { part: number; names?: string[]; entry?: Recording }

export interface CorpusOptions {
  /** `corpus_dir`. Without it, nothing is loaded or saved. */
  directory: string | undefined
  /** That of the campaign's folder. */
  name: string
  /** Paths are shown from here. */
  root: string
  /** For a campaign in several parts. */
  parts?: { count: number; memory: SharedArrayBuffer; shareEntries: boolean }
}

/**
 * The inputs that reach a campaign's branches, on disk and between its threads. A file is named
 * after its content and never changes, so runs that share a folder need no lock.
 */
export class Corpus {
  readonly warnings: string[] = []
  private readonly subject: Subject
  private readonly options: CorpusOptions
  private readonly folder: string | undefined
  private readonly bulletin: Bulletin<Message> | undefined
  private unread: Message[] = []
  private isWritable = true

  constructor(subject: Subject, options: CorpusOptions) {
    const { directory, name, parts } = options
    this.subject = subject
    this.options = options
    this.folder = directory && folderOf(directory, subject.contract, name)
    this.bulletin = parts && new Bulletin(parts.memory)
  }

  get isOnDisk(): boolean {
    return this.folder !== undefined
  }

  /** Whether there is any use in adding entries. */
  get isWanted(): boolean {
    return this.isOnDisk || this.options.parts?.shareEntries === true
  }

  /** Shortest first, and in the same order for every run. */
  load(): StoredEntry[] {
    const { folder } = this
    if (!folder) return []
    const faults: string[] = []
    const entries = this.agreeOnNames(folder).flatMap((name) => {
      const path = join(folder, name)
      const entry = readEntry(path)
      if (typeof entry !== 'string') return { ...entry, name }
      // Another run may have pruned it.
      if (existsSync(path)) faults.push(`${relative(this.options.root, path)} ${entry}`)
      return []
    })
    if (faults.length > 0) {
      const others = faults.length > 1 ? `, and ${faults.length - 1} more cannot be used` : ''
      this.warnings.push(`The corpus file ${faults[0]}${others}. Delete it to stop this warning.`)
    }
    return entries.sort((left, right) => left.calls.length - right.calls.length)
  }

  add(entry: Recording): void {
    const { folder, subject } = this
    if (this.options.parts?.shareEntries) this.bulletin?.post({ part: subject.partIndex, entry })
    if (!folder || !this.isWritable || holdsSecret(subject.cheats, entry)) return
    const content = { format: FORMAT, version: VERSION, ...entry }
    const path = join(folder, `${digest(content).slice(0, 16)}.json`)
    try {
      if (!existsSync(path)) writeAtomically(path, `${JSON.stringify(content)}\n`)
    } catch (error) {
      if (!(error instanceof ProjectError)) throw error
      this.warnings.push(`The corpus was not saved. ${error.message}`)
      this.isWritable = false
    }
  }

  /** What other parts have added since this was last called. */
  receive(): Recording[] {
    const messages = [...this.unread.splice(0), ...(this.bulletin?.read() ?? [])]
    return messages.flatMap(({ part, entry }) => (part !== this.subject.partIndex && entry) || [])
  }

  /** `spares` are the loaded entries, in their order, that reached nothing that earlier ones had not. */
  close(spares: readonly StoredEntry[]): void {
    const { folder, bulletin } = this
    // A part that has yet to start must find the files that the others did.
    if (!folder || (bulletin && bulletin.finishPart() !== this.options.parts?.count)) return
    try {
      for (const { name } of spares.slice(MAX_SPARE_ENTRIES))
        rmSync(join(folder, name), { force: true })
    } catch (error) {
      this.warnings.push(`The corpus was not pruned: ${(error as Error).message}.`)
    }
  }

  /** All parts go by the first listing, so that none depends on when it starts. */
  private agreeOnNames(folder: string): string[] {
    const { bulletin, subject } = this
    const listed = listDirectory(folder).map(({ name }) => name)
    const names = listed.filter((name) => name.endsWith('.json')).sort()
    if (!bulletin) return names
    for (let hasPosted = false; ; hasPosted = true) {
      this.unread = this.unread.concat(bulletin.read())
      const first = this.unread.find((message) => message.names)?.names
      if (first) return first
      if (!hasPosted && !bulletin.post({ part: subject.partIndex, names })) return names
    }
  }
}

/** Returns what is wrong with the file if it cannot be used. */
function readEntry(path: string): Recording | string {
  let entry: Record<string, unknown> | null
  try {
    entry = JSON.parse(readText(path))
  } catch (error) {
    return error instanceof SyntaxError
      ? 'is damaged'
      : `cannot be read (${(error as Error).message})`
  }
  if (entry?.format !== FORMAT) return 'is not one that cheatvm saved'
  if (entry.version !== VERSION) return `has version ${entry.version}, and cheatvm reads ${VERSION}`
  return isRecording(entry) ? entry : 'is damaged'
}
