import { existsSync, rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import { digest, listDirectory, ProjectError, readText, writeAtomically } from '#compiler'
import { functionName } from '#project'
import type { Subject } from './fuzzer.ts'
import { folderOf, holdsSecret, isDecimal, isRecording, type Recording } from './recordings.ts'

const HOLDS_A_SECRET = 'An input that holds a secret was not saved. Its seed finds it again.'
const FORMAT = 'cheatvm-failure'
const VERSION = 1

export interface SavedFailure extends Recording {
  /** The `--fuzz-seed` that found it. */
  seed: string
  /** Set if the sequence failed before `afterInvariant`, which expects a whole one. */
  isCutShort?: true
}

/** With the path that users are shown. */
export type FoundFailure = SavedFailure & { file: string }

type Loaded = SavedFailure & { test: string }
type Json = Record<string, unknown> | null

/** forge saves one call for a fuzz test and a list for an invariant, with numbers in hex. */
function fromForge(saved: Json, { contract, signature, seed }: Subject): Json {
  const decimal = (hex: unknown): unknown => (hex ? String(BigInt(hex as string)) : undefined)
  const calls = [saved?.call_sequence ?? saved].flat().map((call) => {
    const { calldata, sender, addr, warp, roll, value } = (call ?? {}) as NonNullable<Json>
    const [from, target] = [sender, addr].map((each) => each?.toString().toLowerCase())
    return {
      calldata,
      sender: from,
      target,
      warp: decimal(warp),
      roll: decimal(roll),
      value: decimal(value),
    }
  })
  // Overloads share the file.
  const selector = calls[0]?.target ? undefined : String(calls[0]?.calldata).slice(0, 10)
  const test = Object.keys(contract.selectors).find((each) => contract.selectors[each] === selector)
  const seeds = { seed: String(seed), cheatSeed: String(seed) }
  return { format: FORMAT, version: VERSION, test: test ?? signature, ...seeds, calls }
}

/** Returns what is wrong with the file if it cannot be used. Pass the subject for one of forge's. */
function readFailure(path: string, forgeSubject?: Subject): Loaded | string {
  let saved: Json
  try {
    saved = JSON.parse(readText(path))
    if (forgeSubject) saved = fromForge(saved, forgeSubject)
  } catch (error) {
    return error instanceof SyntaxError ? 'it is damaged' : (error as Error).message
  }
  if (saved?.format !== FORMAT) return 'it is not a failure that cheatvm saved'
  const { version, test, seed } = saved
  if (version !== VERSION) return `its format has version ${version}, and cheatvm reads ${VERSION}`
  const isWhole = typeof test === 'string' && isDecimal(seed) && isRecording(saved)
  return isWhole ? (saved as unknown as Loaded) : 'it is damaged'
}

/** One test's folder of failures. A file is named after its content, so none is ever overwritten. */
export class SavedFailures {
  readonly warnings: string[] = []
  private readonly subject: Subject
  private readonly root: string
  private readonly folder: string | undefined
  private readonly forgeFile: string
  private readonly ignored = new Set<string>()
  /** The path that each of this campaign's failures has. */
  private readonly drafts = new Map<unknown, string>()

  /** Without a `directory`, nothing is loaded or saved. Paths are shown from `root`. */
  constructor(subject: Subject, root: string, directory: string | undefined) {
    const { contract, signature } = subject
    const name = functionName(signature)
    this.subject = subject
    this.root = root
    this.folder = directory && folderOf(directory, contract, name)
    this.forgeFile = join(directory ?? '', 'failures', contract.name, name)
  }

  /** Of a campaign that is split, the first part tries them. */
  load(): FoundFailure[] {
    const { folder, forgeFile } = this
    const { contract, signature, partIndex } = this.subject
    if (!folder || partIndex > 0) return []
    // Few tests have one, and listing a missing folder throws, which is slow.
    const names = existsSync(folder) ? listDirectory(folder).map(({ name }) => name) : []
    const paths = names.flatMap((name) => (name.endsWith('.json') ? join(folder, name) : [])).sort()
    if (existsSync(forgeFile)) paths.push(forgeFile)
    return paths.flatMap((path) => {
      const file = this.shown(path)
      const saved = readFailure(path, path === forgeFile ? this.subject : undefined)
      if (typeof saved === 'string') this.ignore(file, saved)
      else if (saved.test === signature) return { ...saved, file }
      else if (!Object.hasOwn(contract.selectors, saved.test)) {
        this.ignore(file, `it is for ${saved.test}, which no longer exists`)
      }
      return []
    })
  }

  ignore(file: string, reason: string): void {
    this.ignored.add(file)
    this.warnings.push(
      `The saved failure ${file} was not tried: ${reason}. Delete the file to stop this warning.`,
    )
  }

  /** Takes the place of what has been saved under the same key. Returns the file, if it was written. */
  save(failure: SavedFailure, key?: unknown): string | undefined {
    if (!this.folder) return undefined
    const content = { format: FORMAT, version: VERSION, test: this.subject.signature, ...failure }
    if (holdsSecret(this.subject.cheats, failure)) {
      if (!this.warnings.includes(HOLDS_A_SECRET)) this.warnings.push(HOLDS_A_SECRET)
      return undefined
    }
    let name = digest(content).slice(0, 12)
    // A damaged copy of the same failure has the same name.
    while (this.ignored.has(this.shown(join(this.folder, `${name}.json`)))) name += '_'
    const path = join(this.folder, `${name}.json`)
    try {
      writeAtomically(path, `${JSON.stringify(content, undefined, 2)}\n`)
    } catch (error) {
      if (!(error instanceof ProjectError)) throw error
      if (this.drafts.size === 0) this.warnings.push(`The failure was not saved. ${error.message}`)
      if (!this.drafts.has(key)) this.drafts.set(key, path)
      return undefined
    }
    if (this.drafts.get(key) !== path) this.discard(key)
    this.drafts.set(key, path)
    return this.shown(path)
  }

  /** Deletes what has been saved under the key. */
  discard(key: unknown): void {
    const path = this.drafts.get(key)
    if (path && existsSync(path)) rmSync(path, { force: true })
    this.drafts.delete(key)
  }

  private shown(path: string): string {
    return relative(this.root, path)
  }
}
