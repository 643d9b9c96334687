import createSpinner, { type Spinner } from 'yocto-spinner'
import type { Diagnostic, Progress } from '#compiler'
import { counted, formatDuration, printNote } from './terminal.ts'

/** After a build with solc-js that takes this long, a native solc is worth a line. */
const SLOW_MILLISECONDS = 10_000

function describe(progress: Progress): string {
  if (progress.kind === 'fetching') return `Fetching solc ${progress.version}`
  return `Compiling ${counted(progress.files, 'file')} with solc ${progress.versions.join(', ')}`
}

/** Shows the compiler's work on standard error: a spinner on a terminal, plain lines elsewhere. */
export class CompileProgress {
  private readonly start = performance.now()
  private spinner: Spinner | undefined
  private shown: string | undefined
  private installable: readonly string[] = []

  readonly onProgress = (progress: Progress): void => {
    const text = describe(progress)
    if (process.stderr.isTTY) {
      this.spinner ??= createSpinner({ text }).start()
      this.spinner.text = 'done' in progress ? `${text} (${progress.done} done)` : text
    } else if (text !== this.shown) {
      printNote(text)
    }
    this.shown = text
    if (progress.kind === 'compiling') this.installable = progress.installable
  }

  readonly onCompiled = (warnings: readonly Diagnostic[]): void => {
    this.stop()
    for (const { text } of warnings) printNote(`${text.trimEnd()}\n`)
    const duration = performance.now() - this.start
    if (this.shown) printNote(`Compiled in ${formatDuration(duration)}`)
    if (duration > SLOW_MILLISECONDS && this.installable.length > 0) {
      const command = `npx cheatvm solc install ${this.installable.join(' ')}`
      printNote(`A native solc compiles faster than solc-js. To get one, run: ${command}`)
    }
  }

  readonly stop = (): void => {
    this.spinner?.stop()
  }
}
