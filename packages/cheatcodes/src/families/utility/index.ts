import type { Family } from '../../define.ts'
import { assertions } from './assertions.ts'
import { labels } from './labels.ts'
import { random } from './random.ts'
import { testLogs } from './test-logs.ts'

export const utilityFamilies: readonly Family[] = [testLogs, assertions, labels, random]
