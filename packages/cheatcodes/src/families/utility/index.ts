import type { Family } from '../../define.ts'
import { assertions } from './assertions.ts'
import { calculations } from './calculations.ts'
import { curveArithmetic } from './curve-arithmetic.ts'
import { ed25519 } from './ed25519.ts'
import { eip712 } from './eip712/index.ts'
import { forgeTools } from './forge-tools.ts'
import { labels } from './labels.ts'
import { random } from './random.ts'
import { rlp } from './rlp.ts'
import { signatures } from './signatures.ts'
import { testLogs } from './test-logs.ts'
import { wallets } from './wallets.ts'

export const utilityFamilies: readonly Family[] = [
  testLogs,
  assertions,
  labels,
  random,
  wallets,
  signatures,
  curveArithmetic,
  ed25519,
  eip712,
  calculations,
  rlp,
  forgeTools,
]
