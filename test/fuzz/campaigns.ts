import { readdirSync, rmSync } from 'node:fs'
import { testsIn } from '../cli/cheatvm.ts'

export function forgetFailures(project) {
  for (const kind of ['fuzz', 'invariant']) {
    rmSync(project.path(`cache/${kind}`), { recursive: true, force: true })
  }
}

/** The results of a run that starts with no saved failure, by `Contract.name`. */
export async function campaigns(project, flags) {
  forgetFailures(project)
  return resultsOf(await project.run(`test --json ${flags}`))
}

export function resultsOf(run) {
  return Object.fromEntries(
    [...testsIn(run)].map(([id, { duration, ...result }]) => [
      id.replace(/^.*:(\w+) (\w+).*/, '$1.$2'),
      result,
    ]),
  )
}

export function savedFiles(project, kind) {
  if (!project.has(`cache/${kind}`)) return []
  return readdirSync(project.path(`cache/${kind}`), { recursive: true })
    .filter((file) => file.endsWith('.json'))
    .map((file) => `cache/${kind}/${file}`)
}

export function argumentsOf({ counterexample }) {
  return counterexample.Single.raw_args
}

export function callsOf({ counterexample }) {
  return counterexample.Sequence[1].map((call) => `${call.func_name}(${call.raw_args})`)
}
