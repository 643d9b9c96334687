import type { BuildDescriptor } from '../../../compiler/src/index.ts'
import type { Project, RunSettings } from '../project.ts'
import type { SuiteResult } from '../results.ts'

/** What a worker starts from. */
export interface Assignment {
  /** Its suites are in the order of the queue. */
  project: Omit<Project, 'build'>
  build: BuildDescriptor
  settings: RunSettings
  queue: SharedArrayBuffer
}

export type Report = { kind: 'started'; id: string } | { kind: 'finished'; result: SuiteResult }
