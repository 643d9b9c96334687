import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'

export const CHEATVM = join(import.meta.dirname, '..', 'dist', 'bin', 'cheatvm.js')

export interface Command {
  readonly program: string
  readonly args: readonly string[]
  readonly cwd: string
  readonly env?: Record<string, string>
}

/** Makes the command that runs the tests of a project. */
export type Tool = (cwd: string, ...flags: string[]) => Command

export interface Comparison {
  /** Median seconds. */
  readonly subject: number
  readonly baseline: number
  /** Subject over baseline, for each pair of runs, in rising order. */
  readonly ratios: readonly number[]
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right)
  const middle = (sorted.length - 1) / 2
  return (
    ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2
  )
}

/** Wall seconds of a whole process. A run that fails is no measurement. */
export async function time(
  { program, args, cwd, env }: Command,
  watch?: (pid: number) => () => void,
): Promise<number> {
  const start = performance.now()
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } })
  const output: Buffer[] = []
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => output.push(chunk))
  const stopWatching = child.pid === undefined ? undefined : watch?.(child.pid)
  const [status] = await once(child, 'close')
  const seconds = (performance.now() - start) / 1000
  stopWatching?.()
  if (status === 0) return seconds
  throw new Error(
    `${[program, ...args].join(' ')} failed in ${cwd}:\n${Buffer.concat(output).subarray(-2000)}`,
  )
}

/** Megabytes, from a run of its own since watching takes time. Only Linux tells. */
export async function peakMemory(command: Command): Promise<number | undefined> {
  let peak: number | undefined
  await time(command, (pid) => {
    const timer = setInterval(async () => {
      const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '')
      const kilobytes = /VmHWM:\s*(\d+)/.exec(status)?.[1]
      if (kilobytes) peak = Number(kilobytes) / 1024
    }, 2)
    return () => clearInterval(timer)
  })
  return peak
}

/** Runs the two in turn, so that a change in the machine's load falls on both. */
export async function compare(
  subject: Command,
  baseline: Command,
  pairs: number,
): Promise<Comparison> {
  // The first run of each fills the compile caches.
  await time(subject)
  await time(baseline)
  const times: { subject: number; baseline: number }[] = []
  for (let pair = 0; pair < pairs; pair++) {
    times.push({ subject: await time(subject), baseline: await time(baseline) })
  }
  return {
    subject: median(times.map((pair) => pair.subject)),
    baseline: median(times.map((pair) => pair.baseline)),
    ratios: times.map((pair) => pair.subject / pair.baseline).sort((left, right) => left - right),
  }
}
