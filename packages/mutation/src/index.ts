// Changes the sources in small ways, and finds out which of those changes the tests notice.

export { type Scope, selectMutants } from './mutants/select.ts'
export * from './results.ts'
export { testMutants } from './run.ts'
export { serveTrials } from './trials/worker.ts'
