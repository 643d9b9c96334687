import { isDeepStrictEqual } from 'node:util'
import { type Config, loadConfig } from '#compiler'
import { hasFailure, type SuiteResult } from '../results/results.ts'
import { FILTER_SETTINGS } from './filter.ts'

const SELECTING_SETTINGS = ['src', 'test', 'skip', ...FILTER_SETTINGS] as const

/**
 * Whether a run may have missed figures that the project's snapshot files hold. All of a project's
 * tests are those that its default profile selects, without flags or variables.
 */
export function isPartialRun(config: Config, results: readonly SuiteResult[]): boolean {
  if (results.some(hasFailure)) return true
  const usual = loadConfig({ root: config.root, profile: 'default', env: {}, purpose: 'inspect' })
  return SELECTING_SETTINGS.some((name) => !isDeepStrictEqual(config[name], usual[name]))
}
