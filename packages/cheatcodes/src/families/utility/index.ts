import type { Family } from '../../define.ts'

export const utilityFamilies: readonly Family[] = []
