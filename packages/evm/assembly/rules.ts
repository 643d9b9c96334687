// What access to state costs and earns. Three hardforks decide that, which are one and the same until
// `setEvmVersion` is called. forge then mixes them, and so does this.

import {
  REVISION_BERLIN,
  REVISION_ISTANBUL,
  REVISION_LONDON,
  REVISION_SPURIOUS_DRAGON,
  REVISION_TANGERINE,
  RUNNING_FRAME,
} from '../src/engine/wasm/protocol'
import { Gas } from './gas'

/** That of the running frame. It decides which opcodes there are, and which rule prices each. */
export let revision: i32 = -1
/** That of new frames. From the next call on, it decides the amounts that depend on state. */
export let presentRevision: i32 = 0
/** That at the start of the transaction. It decides the flat prices. */
let firstRevision: i32 = 0
/** That of the working set. It decides which accounts exist, and which SELFDESTRUCT removes. */
export let stateRevision: i32 = 0
let pricedRevision: i32 = 0

export let callGas: u32 = 0
export let codeGas: u32 = 0
export let codeHashGas: u32 = 0
export let balanceGas: u32 = 0
export let readGas: u32 = 0
export let selfDestructGas: u32 = 0

/** What an instruction pays on top for a cold account or slot. */
export let coldAccountGas: u32 = 0
export let coldBeneficiaryGas: u32 = 0
export let coldReadGas: u32 = 0
export let coldWriteGas: u32 = 0
/** The least that a write costs. */
export let writeGas: u32 = 0
/** The first write to a slot that was not zero. */
export let resetGas: u32 = 0
export let clearRefund: u32 = 0
export let newBeneficiaryGas: u32 = 0
export let selfDestructRefund: u32 = 0
export let exponentByteGas: u32 = 0

export function setRevisions(present: i32, first: i32, state: i32): void {
  stateRevision = state
  presentRevision = present
  firstRevision = first
  if (load<u32>(RUNNING_FRAME) === 0) pricedRevision = present
  setFlatPrices()
  setOtherPrices()
}

export function setFrameRevision(running: i32): void {
  revision = running
  setOtherPrices()
}

/** Comes once a call or creation has been paid for. */
export function takeUpPrices(): void {
  if (pricedRevision !== presentRevision) setPricedRevision(presentRevision)
}

export function getPricedRevision(): i32 {
  return pricedRevision
}

export function setPricedRevision(priced: i32): void {
  pricedRevision = priced
  setOtherPrices()
}

/** The price at first, after EIP-150, and after EIP-1884. EIP-2929 has made each a warm access. */
function flatPrice(homestead: u32, tangerine: u32, istanbul: u32): u32 {
  if (firstRevision >= REVISION_BERLIN) return Gas.WarmAccess
  if (firstRevision >= REVISION_ISTANBUL) return istanbul
  return firstRevision >= REVISION_TANGERINE ? tangerine : homestead
}

function setFlatPrices(): void {
  callGas = flatPrice(40, 700, 700)
  codeGas = flatPrice(20, 700, 700)
  codeHashGas = flatPrice(400, 400, 700)
  balanceGas = flatPrice(20, 400, 700)
  readGas = flatPrice(50, 200, 800)
  selfDestructGas = firstRevision >= REVISION_TANGERINE ? 5000 : 0
}

/** They follow EIP-150, EIP-160, EIP-2200, EIP-2929 and EIP-3529. */
function setOtherPrices(): void {
  const hasWarmth = pricedRevision >= REVISION_BERLIN
  coldAccountGas = hasWarmth && revision >= REVISION_BERLIN ? 2500 : 0
  coldBeneficiaryGas = hasWarmth ? 2600 : 0
  coldReadGas = hasWarmth && revision >= REVISION_BERLIN ? 2000 : 0
  coldWriteGas = hasWarmth && revision >= REVISION_ISTANBUL ? 2100 : 0
  writeGas = hasWarmth ? 100 : pricedRevision >= REVISION_ISTANBUL ? 800 : 5000
  resetGas = hasWarmth ? 2900 : 5000
  clearRefund = pricedRevision >= REVISION_LONDON ? 4800 : 15_000
  newBeneficiaryGas = pricedRevision >= REVISION_TANGERINE ? Gas.NewAccount : 0
  selfDestructRefund = pricedRevision >= REVISION_LONDON ? 0 : 24_000
  exponentByteGas = pricedRevision >= REVISION_SPURIOUS_DRAGON ? 50 : 10
}
