import { writeSync } from 'node:fs'
import createSpinner, { type Spinner } from 'yocto-spinner'
import { splitSuiteId, type TestProgress } from '#runner'
import { printNote } from './terminal.ts'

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

/** Shows how far long campaigns are, on standard error: a spinner on a terminal, lines elsewhere. */
export class CampaignProgress {
  private readonly isTerminal = process.stderr.isTTY
  private due: number
  private readonly fractions = new Map<string, number>()
  private spinner: Spinner | undefined

  constructor(startsAtOnce: boolean) {
    const delay = this.isTerminal ? FIRST_SPINNER_MILLISECONDS : LINE_MILLISECONDS
    this.due = startsAtOnce ? 0 : performance.now() + delay
  }

  readonly onProgress = ({ suite, signature, fraction }: TestProgress): void => {
    const name = `${splitSuiteId(suite).name}.${signature}`
    // Threads that share a campaign report in no fixed order.
    const furthest = Math.max(fraction, this.fractions.get(name) ?? 0)
    this.fractions.set(name, furthest)
    if (performance.now() < this.due) return
    // A campaign that a timeout ends has no known length.
    const text = `Running ${name}${furthest > 0 ? `: ${Math.floor(furthest * 100)}%` : ''}`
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
