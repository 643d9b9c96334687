// The `cheatvm` entry.

import { provideEntry } from '#project'
import { hookIntoTests } from '#runtime'

export * from './exports.ts'
export type * from './types.ts'

provideEntry(() => import('./exports.ts'))
hookIntoTests()
