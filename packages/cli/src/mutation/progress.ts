import type { Spinner } from 'yocto-spinner'
import type { Progress } from '#compiler'
import type { MutantVerdict } from '#mutation'
import { counted, printNote } from '../terminal.ts'
import { startSpinner } from '../test-progress.ts'

const LINE_MILLISECONDS = 10_000

/** Shows how far a run is, on standard error: a spinner on a terminal, lines elsewhere. */
export class MutationProgress {
  private readonly total: number
  private judged = 0
  private missed = 0
  private spinner: Spinner | undefined
  private due = 0

  constructor(total: number) {
    this.total = total
  }

  readonly onVerdict = ({ status }: MutantVerdict): void => {
    this.judged++
    if (status === 'Survived' || status === 'NoCoverage') this.missed++
    this.show('')
  }

  readonly onProgress = (progress: Progress): void => {
    if (progress.kind === 'compiling') this.show(`; compiling ${counted(progress.files, 'file')}`)
  }

  readonly stop = (): void => {
    this.spinner?.stop()
  }

  private show(activity: string): void {
    const text = `Tested ${this.judged} of ${counted(this.total, 'mutant')}, ${this.missed} undetected${activity}`
    if (process.stderr.isTTY) {
      this.spinner ??= startSpinner(text)
      this.spinner.text = text
    } else if (performance.now() >= this.due) {
      this.due = performance.now() + LINE_MILLISECONDS
      printNote(text)
    }
  }
}
