import { type Hardfork, isAtLeast } from '../../hardfork.ts'

/** What access to state costs and earns. */
export interface Prices {
  /** Reading or calling an account. */
  readonly warmAccount: number
  readonly coldAccount: number
  /** Reading a slot. */
  readonly warmSlot: number
  readonly coldSlot: number
  /** What SSTORE and SELFDESTRUCT pay on top for a cold slot or beneficiary. */
  readonly coldWrite: number
  readonly coldBeneficiary: number
  /** The first write to a slot that was not zero. */
  readonly reset: number
  readonly clearRefund: number
  readonly selfDestructRefund: number
}

/** EIP-1884 and EIP-2200. Nothing is cold yet. */
const ISTANBUL: Prices = {
  warmAccount: 700,
  coldAccount: 700,
  warmSlot: 800,
  coldSlot: 800,
  coldWrite: 0,
  coldBeneficiary: 0,
  reset: 5000,
  clearRefund: 15_000,
  selfDestructRefund: 24_000,
}

/** EIP-2929. */
const BERLIN: Prices = {
  ...ISTANBUL,
  warmAccount: 100,
  coldAccount: 2600,
  warmSlot: 100,
  coldSlot: 2100,
  coldWrite: 2100,
  coldBeneficiary: 2600,
  reset: 2900,
}

/** EIP-3529. */
const LONDON: Prices = { ...BERLIN, clearRefund: 4800, selfDestructRefund: 0 }

export function pricesOf(hardfork: Hardfork): Prices {
  if (isAtLeast(hardfork, 'london')) return LONDON
  return hardfork === 'berlin' ? BERLIN : ISTANBUL
}
