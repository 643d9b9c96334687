import type { Comparison } from './compare.ts'
import { describeValue } from './observations.ts'
import { describeProgram } from './program.ts'

export function describeComparison({ program, difference }: Comparison): string {
  return [
    describeProgram(program),
    `  differs in: ${difference?.name}`,
    `     forge: ${describeValue(difference?.forge)}`,
    `   cheatvm: ${describeValue(difference?.cheatvm)}\n`,
  ].join('\n')
}
