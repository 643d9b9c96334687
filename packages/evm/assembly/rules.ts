// What access to state costs and earns under the present hardfork.

import { REVISION_BERLIN, REVISION_LONDON } from '../src/engine/wasm/protocol'

/** That of new frames and of prices. As in forge, an open frame keeps the opcodes that it had. */
export let presentRevision: i32 = 0

/** Reading or calling an account. */
export let warmAccountGas: u32 = 0
export let coldAccountGas: u32 = 0
/** Reading a slot. */
export let warmSlotGas: u32 = 0
export let coldSlotGas: u32 = 0
/** What SSTORE and SELFDESTRUCT pay on top for a cold slot or beneficiary. */
export let coldWriteGas: u32 = 0
export let coldBeneficiaryGas: u32 = 0
/** The first write to a slot that was not zero. */
export let resetGas: u32 = 0
export let clearRefund: u32 = 0
export let selfDestructRefund: u32 = 0

/** The prices are those of EIP-1884 and EIP-2200, then of EIP-2929, and then of EIP-3529. */
export function setRevision(revision: i32): void {
  const hasWarmth = revision >= REVISION_BERLIN
  presentRevision = revision
  warmAccountGas = hasWarmth ? 100 : 700
  coldAccountGas = hasWarmth ? 2600 : 700
  warmSlotGas = hasWarmth ? 100 : 800
  coldSlotGas = hasWarmth ? 2100 : 800
  coldWriteGas = hasWarmth ? 2100 : 0
  coldBeneficiaryGas = hasWarmth ? 2600 : 0
  resetGas = hasWarmth ? 2900 : 5000
  clearRefund = revision >= REVISION_LONDON ? 4800 : 15_000
  selfDestructRefund = revision >= REVISION_LONDON ? 0 : 24_000
}
