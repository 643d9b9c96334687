/** A fault in the user's project or settings. The message names the input and the remedy. */
export class ProjectError extends Error {
  override name = 'ProjectError'
}

/** An error or a warning from solc. */
export interface Diagnostic {
  severity: 'error' | 'warning' | 'info'
  code?: number
  /** The source unit that it points at. */
  source?: string
  /** Where in that unit, in bytes. */
  offset?: number
  /** solc's rendering: message, file, line and an excerpt of the source. */
  text: string
}

/** solc refused the sources, or warned about them while `deny` is set. */
export class CompileError extends ProjectError {
  override name = 'CompileError'
  readonly diagnostics: readonly Diagnostic[]

  constructor(diagnostics: readonly Diagnostic[]) {
    super(['Compiler run failed:', ...diagnostics.map(({ text }) => text)].join('\n\n'))
    this.diagnostics = diagnostics
  }
}
