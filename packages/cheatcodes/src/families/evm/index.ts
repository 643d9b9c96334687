import type { Family } from '../../define.ts'

export function evmFamilies(custom: readonly Family[]): Family[] {
  return [...custom]
}
