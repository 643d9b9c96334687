import type { TraceCall } from '#analysis'

/** The calls and logs of a transaction, decoded with the project's ABIs and labels. */
export interface CallTrace {
  root: TraceCall
  /** In the layout of `cheatvm test -vvvv`. */
  text: string
}

/** A transaction's hash, response or receipt, the error of a revert, or what `call` or `send` gives. */
export type Traceable = string | object
