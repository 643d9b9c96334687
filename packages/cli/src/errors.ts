import { ProjectError } from '#compiler'
import { ForkError } from '#evm'
import { WorkerError } from '#runner'

/** Faults of the project or the machine, which a stack would only bury. */
export function isExpected(error: unknown): error is Error {
  const isSystemError = error instanceof Error && 'syscall' in error
  return (
    isSystemError || [ProjectError, ForkError, WorkerError].some((Kind) => error instanceof Kind)
  )
}
