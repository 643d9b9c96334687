// The differences from forge that "EVM cheatcodes" in docs/foundry.md lists, as far as programs can meet them.

import type { Difference, Observations } from './observations.ts'
import { type Program, stepsOf } from './program.ts'
import { CRASH } from './rig.ts'

interface Case {
  readonly program: Program
  readonly difference: Difference
  readonly forge: Observations
  readonly cheatvm: Observations
}

function callsTo({ stages }: Program, name: string): number {
  return stepsOf(stages.flat()).filter(
    (step) => step.op === 'cheat' && step.signature.startsWith(`${name}(`),
  ).length
}

const LISTED: Record<string, (found: Case) => boolean> = {
  'forge crashes': ({ forge, cheatvm }) => forge.has(CRASH) && !cheatvm.has(CRASH),
  'several unmet expectCalls': ({ program, difference: { name, forge, cheatvm } }) =>
    name === 'reason' &&
    [forge, cheatvm].every((reason) => reason?.includes('expected call to')) &&
    callsTo(program, 'expectCall') > 1,
}

export function excuse(found: Case): string | undefined {
  return Object.keys(LISTED).find((name) => LISTED[name]?.(found))
}
