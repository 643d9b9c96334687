import type { Family } from '../define.ts'
import { cheats } from './cheats.ts'
import { dataFamilies } from './data/index.ts'
import { evmFamilies } from './evm/index.ts'
import { forkFamilies } from './fork/index.ts'
import { unsupported } from './unsupported.ts'
import { utilityFamilies } from './utility/index.ts'

/** Every family that an EVM gets. */
export function withBuiltInFamilies(custom: readonly Family[] = []): Family[] {
  return [
    cheats,
    ...evmFamilies(custom),
    ...forkFamilies,
    ...utilityFamilies,
    ...dataFamilies,
    unsupported,
  ]
}
