import type { Family } from '../../define.ts'

export const dataFamilies: readonly Family[] = []
