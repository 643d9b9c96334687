import createSpinner, { type Spinner } from 'yocto-spinner'
import type { Diagnostic, Progress } from '#compiler'
import { counted, formatDuration, printNote } from './terminal.ts'

function describe(progress: Progress): string {
  if (progress.kind === 'fetching') return `Fetching solc ${progress.version}`
  return `Compiling ${counted(progress.files, 'file')} with solc ${progress.versions.join(', ')}`
}

/** Shows the compiler's work on standard error: a spinner on a terminal, plain lines elsewhere. */
export class CompileProgress {
  private readonly start = performance.now()
  private spinner: Spinner | undefined
  private shown: string | undefined

  readonly onProgress = (progress: Progress): void => {
    const text = describe(progress)
    if (process.stderr.isTTY) {
      this.spinner ??= createSpinner({ text }).start()
      this.spinner.text = 'done' in progress ? `${text} (${progress.done} done)` : text
    } else if (text !== this.shown) {
      printNote(text)
    }
    this.shown = text
  }

  readonly onCompiled = (warnings: readonly Diagnostic[]): void => {
    this.stop()
    for (const { text } of warnings) printNote(`${text.trimEnd()}\n`)
    if (this.shown) printNote(`Compiled in ${formatDuration(performance.now() - this.start)}`)
  }

  readonly stop = (): void => {
    this.spinner?.stop()
  }
}
