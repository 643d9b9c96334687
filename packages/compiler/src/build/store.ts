import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { AbiError, AbiEvent } from 'abitype'
import type { Hex } from '../config/values.ts'
import { digest, stat } from '../files.ts'
import { memoize } from '../memoize.ts'
import { isIntact, readSealed } from '../sealed.ts'
import type { SolcContract } from '../solc/run.ts'
import { userCacheDirectory } from '../solc/user-store.ts'
import { isWritableFolder } from '../write.ts'
import type { Contract } from './types.ts'

/*
 * The cache is one flat folder. A file's name is a digest of all that went into it, so nothing is
 * ever invalidated, and runs that share the folder need no lock.
 *
 *   <slot>.<content>.json              a Unit: one source, under one compiler and its settings
 *   <slot>.<content>.<n>.code.json     its nth contract, as StoredCode
 *   <slot>.<content>.<n>.artifact.json the same contract in forge's format
 *   index.<build>.json                 an Index: a whole build
 */

/** Raise the number when the meaning or shape of any file changes. */
export function storeDirectory(cachePath: string): string {
  return join(cachePath, 'cheatvm', 'build-4')
}

const temporaryStore = memoize((): string => {
  const folder = mkdtempSync(join(tmpdir(), 'cheatvm-build-'))
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
})

/** A read-only project compiles into the user's cache, or failing that for this process only. */
export function writableStore(cachePath: string): string {
  const spare = storeDirectory(join(userCacheDirectory(), 'projects', digest(cachePath)))
  return [storeDirectory(cachePath), spare].find(isWritableFolder) ?? temporaryStore(cachePath)
}

export interface UnitContract
  extends Pick<
    Contract,
    'name' | 'hasCode' | 'constructorTakesArguments' | 'selectors' | 'outsideAbi'
  > {
  /** The ids of the libraries that it has to be linked with. */
  links: string[]
  errorsAndEvents: (AbiError | AbiEvent)[]
}

/** Written after its other files, so that it vouches for them. */
export interface Unit extends Pick<Contract, 'linkedPaths'> {
  contracts: UnitContract[]
}

export interface StoredCode {
  output: SolcContract
  sourceIds: Record<number, string>
}

export interface IndexedContract extends Omit<Contract, 'artifactPath'> {
  unit: string
  position: number
  /** Relative to `out`. */
  artifact: string
}

export interface Index {
  /** The file of each source unit. */
  sources: Record<string, string>
  contracts: IndexedContract[]
  /** Positions in `contracts`, in the order of deployment. */
  libraries: { contract: number; address: Hex }[]
  errors: AbiError[]
  events: AbiEvent[]
}

type Stored = Pick<IndexedContract, 'unit' | 'position'>

/** The file of a unit or an index. */
export const fileOf = (name: string): string => `${name}.json`
export const codeFile = ({ unit, position }: Stored): string => `${unit}.${position}.code.json`
export const artifactFile = ({ unit, position }: Stored): string =>
  `${unit}.${position}.artifact.json`

/** Undefined unless the unit and all the files of its contracts are intact. */
export function readUnit(directory: string, name: string): Unit | undefined {
  const unit = readSealed<Unit>(join(directory, fileOf(name)))
  const isWhole = unit?.contracts.every((_, position) =>
    [codeFile, artifactFile].every((file) =>
      isIntact(join(directory, file({ unit: name, position }))),
    ),
  )
  return isWhole ? unit : undefined
}

/** Undefined unless the index and its code are intact. Artifacts are checked when they are used. */
export function readIndex(directory: string, name: string): Index | undefined {
  const index = readSealed<Index>(join(directory, fileOf(name)))
  return index?.contracts.every((one) => isIntact(join(directory, codeFile(one))))
    ? index
    : undefined
}

const HOUR_MS = 3_600_000
const VERSIONS_KEPT = 4

/**
 * Removes what has been superseded for a while, and what no build has written for a month. The
 * last few versions of each slot stay: another run may be reading them, and edits get undone.
 */
export function prune(directory: string, inUse: ReadonlySet<string>): void {
  const versions = new Map<string, { files: string[]; age: number }>()
  for (const file of readdirSync(directory)) {
    const name = /^\w+\.[\da-f]{24}(?=\.)/.exec(file)?.[0]
    if (name === undefined || inUse.has(name)) continue
    const version = versions.get(name) ?? {
      files: [],
      age: Date.now() - (stat(join(directory, file))?.mtimeMs ?? 0),
    }
    version.files.push(file)
    versions.set(name, version)
  }
  const seen = new Map<string, number>()
  for (const [name, { files, age }] of [...versions].sort(([, a], [, b]) => a.age - b.age)) {
    const slot = name.slice(0, name.indexOf('.'))
    const newer = seen.get(slot) ?? 0
    seen.set(slot, newer + 1)
    if (age < (newer < VERSIONS_KEPT ? 30 * 24 * HOUR_MS : HOUR_MS)) continue
    for (const file of files) rmSync(join(directory, file), { force: true })
  }
}
