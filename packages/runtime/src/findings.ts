// Gathers what inspectors have found in a run of a test framework, and prints it at the end.

import { Buffer } from 'node:buffer'
import { appendFileSync, readFileSync, renameSync, rmSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { digest } from '#compiler'
import { findingLines, type Inspector, type InspectorFindings, mergeFindings } from '#project'

/** What one test file has found, as a worker of `mocha --parallel` leaves it for the others. */
interface Share {
  readonly testFile: string
  readonly time: number
  readonly findings: InspectorFindings
}

const MOST_UNMERGED = 256
/** Taken now, as a test may replace the environment or install fake timers. */
const STARTED = performance.timeOrigin
const sharedFiles =
  process.env.MOCHA_WORKER_ID && process.send && join(tmpdir(), `cheatvm-findings-${process.ppid}`)

const unprinted = new Set<Harvest>()
const shared = new Map<string, Inspector>()

/** The findings of one chain. It outlives the chain, and holds nothing of it. */
export class Harvest {
  readonly inspectors: readonly Inspector[]
  private lists: InspectorFindings[] = []

  constructor(inspectors: readonly Inspector[]) {
    this.inspectors = inspectors
  }

  add(found: InspectorFindings | undefined): void {
    if (!found) return
    if (unprinted.size === 0) process.off('exit', printAll).on('exit', printAll)
    unprinted.add(this)
    if (this.lists.push(found) > MOST_UNMERGED) this.lists = [this.take()]
  }

  /** What it gives is not printed. */
  take(): InspectorFindings {
    return mergeFindings(this.inspectors, this.lists.splice(0))
  }
}

/** To standard error, since a reporter may be writing JSON to standard output. */
function print(inspectors: Iterable<Inspector>, lists: readonly InspectorFindings[]): void {
  const lines = findingLines([...inspectors], lists)
  if (lines.length > 0) writeSync(2, `${lines.join('\n')}\n`)
}

const fileOf = ({ name }: Inspector): string => `${sharedFiles}-${digest([name])}`

function share(inspector: Inspector, lists: readonly InspectorFindings[], testFile: string): void {
  const findings = mergeFindings([inspector], lists)
  if (findings.size === 0) return
  // mocha kills a worker that takes over a second to exit.
  if (shared.size === 0) process.once('SIGTERM', () => process.exit(143))
  shared.set(inspector.name, inspector)
  const entry: Share = { testFile, time: STARTED + process.uptime() * 1000, findings }
  appendFileSync(fileOf(inspector), `${serialize(entry).toString('base64')}\n`, { mode: 0o600 })
}

/** Takes what all workers have left, unless another has taken it. */
function takeShares(inspector: Inspector): Share[] {
  const taken = `${fileOf(inspector)}-${process.pid}`
  try {
    renameSync(fileOf(inspector), taken)
  } catch {
    return []
  }
  const lines = readFileSync(taken, 'latin1').split('\n').slice(0, -1)
  rmSync(taken)
  // An interrupted run may have had the same process id.
  return lines
    .map((line): Share => deserialize(Buffer.from(line, 'base64')))
    .filter(({ time }) => time > STARTED)
}

/** A worker of mocha keeps them until it exits, which it does once all files have run. */
export function printFindings(testFile = ''): void {
  const harvests = [...unprinted]
  unprinted.clear()
  // Each runtime loads its own copy of the config's inspectors.
  const byName = new Map(
    harvests.flatMap(({ inspectors }) => inspectors.map((one) => [one.name, one])),
  )
  const lists = harvests.map((harvest) => harvest.take())
  if (!sharedFiles) return void print(byName.values(), lists)
  for (const inspector of byName.values()) share(inspector, lists, testFile)
}

function printAll(): void {
  printFindings()
  const shares = [...shared.values()].flatMap(takeShares)
  shares.sort((left, right) => left.testFile.localeCompare(right.testFile, 'en'))
  print(
    shared.values(),
    shares.map(({ findings }) => findings),
  )
}
