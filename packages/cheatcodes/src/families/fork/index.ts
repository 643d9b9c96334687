import type { Family } from '../../define.ts'
import { arbSys } from './arb-sys.ts'
import { forking } from './forks.ts'
import { missingContracts } from './missing-contracts.ts'
import { persistence } from './persistence.ts'
import { rpc } from './rpc.ts'

export { arbSys, watchArbSys } from './arb-sys.ts'
export { remoteChainAt } from './endpoints.ts'

export const forkFamilies: readonly Family[] = [forking, persistence, rpc, missingContracts, arbSys]
