import { writeSync } from 'node:fs'
import createSpinner, { type Spinner } from 'yocto-spinner'
import { type Failure, type SearchStatus, splitSuiteId, type TestProgress } from '#runner'
import { counted, printNote } from './terminal.ts'

const FIRST_SPINNER_MILLISECONDS = 1000
const LINE_MILLISECONDS = 10_000

const SHOW_CURSOR = '\x1b[?25h'

/** Ctrl-C may end the process with no chance to tidy up, so the cursor is not left hidden. */
export function startSpinner(text: string): Spinner {
  const spinner = createSpinner({ text, handleSignals: false }).start()
  // The spinner would pause for a write to the stream that ends no line.
  writeSync(process.stderr.fd, SHOW_CURSOR)
  return spinner
}

/** One campaign, as its parts have reported it. */
class Status {
  private readonly name: string
  private readonly parts = new Map<number, SearchStatus>()
  private fraction = 0
  private first: { time: number; calls: number } | undefined

  constructor({ suite, signatures }: TestProgress) {
    const others = signatures.length > 1 ? ` and ${signatures.length - 1} more` : ''
    this.name = `${splitSuiteId(suite).name}.${signatures[0]}${others}`
  }

  /** Threads that share a campaign report in no fixed order. */
  add({ part, fraction, status }: TestProgress): void {
    this.parts.set(part, status)
    this.fraction = Math.max(fraction, this.fraction)
    this.first ??= { time: performance.now(), calls: status.calls }
  }

  get text(): string {
    const parts = [...this.parts.values()]
    const most = (key: keyof SearchStatus): number =>
      Math.max(...parts.map((part) => part[key] ?? 0))
    const calls = parts.reduce((sum, part) => sum + part.calls, 0) - (this.first?.calls ?? 0)
    const seconds = (performance.now() - (this.first?.time ?? 0)) / 1000
    const figures = [
      `${Math.floor(this.fraction * 100)}%`,
      ...(calls > 0 ? [`${Math.round(calls / seconds)} calls/s`] : []),
      ...(most('branches') > 0
        ? [`${most('branches')} branches`, `corpus of ${most('corpusSize')}`]
        : []),
      counted(most('failures'), 'failure'),
    ]
    return `Running ${this.name}: ${figures.join(', ')}`
  }
}

/** Shows how far long campaigns are, on standard error: a spinner on a terminal, lines elsewhere. */
export class CampaignProgress {
  private readonly isTerminal = process.stderr.isTTY
  private readonly failuresDue = performance.now() + FIRST_SPINNER_MILLISECONDS
  private due: number
  private readonly campaigns = new Map<string, Status>()
  /** Failures of campaigns that may end before anything is shown, by suite. */
  private unshown: { suite: string; line: string }[] = []
  private spinner: Spinner | undefined

  constructor(startsAtOnce: boolean) {
    const delay = this.isTerminal ? FIRST_SPINNER_MILLISECONDS : LINE_MILLISECONDS
    this.due = startsAtOnce ? 0 : performance.now() + delay
  }

  readonly onFailure = (suite: string, { invariant, sequence, reason, replay }: Failure): void => {
    const place = invariant ?? sequence?.failedIn ?? sequence?.calls.at(-1)?.signature
    const name = [splitSuiteId(suite).name, ...(place ? [place] : [])].join('.')
    const line = `Found in ${name}: ${reason}${replay?.file ? ` (saved to ${replay.file})` : ''}`
    this.unshown.push({ suite, line })
  }

  /** Its report is about to be printed. */
  readonly onSuite = (id: string): void => {
    this.unshown = this.unshown.filter(({ suite }) => suite !== id)
    this.stop()
  }

  readonly onProgress = (progress: TestProgress): void => {
    const key = `${progress.suite} ${progress.signatures[0]}`
    const status = this.campaigns.get(key) ?? new Status(progress)
    this.campaigns.set(key, status)
    status.add(progress)
    if (this.unshown.length > 0 && performance.now() >= this.failuresDue) {
      this.stop()
      for (const { line } of this.unshown.splice(0)) printNote(line)
    }
    if (performance.now() < this.due) return
    const { text } = status
    if (this.isTerminal) {
      this.spinner ??= startSpinner(text)
      this.spinner.text = text
    } else {
      this.due = performance.now() + LINE_MILLISECONDS
      printNote(text)
    }
  }

  readonly stop = (): void => {
    this.spinner?.stop()
    this.spinner = undefined
  }
}
