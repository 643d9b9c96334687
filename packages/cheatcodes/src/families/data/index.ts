import type { Family } from '../../define.ts'
import { strings } from './strings.ts'

export const dataFamilies: readonly Family[] = [strings]
