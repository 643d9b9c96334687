import type { Family } from '../../define.ts'
import { accessList } from './access-list.ts'
import { accountAccesses } from './account-accesses.ts'
import { accounts } from './accounts.ts'
import { allocs } from './allocs.ts'
import { arbitraryStorage } from './arbitrary-storage.ts'
import { assume, assumeNoRevert } from './assume.ts'
import { attachments } from './attachments.ts'
import { blockValues } from './block.ts'
import { blockHistory } from './block-history.ts'
import { broadcasts } from './broadcast.ts'
import { callers } from './callers.ts'
import { cheatedFees } from './cheated-fees.ts'
import { debugTrace } from './debug-trace.ts'
import { expectCall } from './expect-call.ts'
import { expectCreate } from './expect-create.ts'
import { expectEmit } from './expect-emit.ts'
import { expectRevert } from './expect-revert.ts'
import { forgeEndings } from './forge-endings.ts'
import { gasMetering } from './gas-metering.ts'
import { gasSnapshots, sectionSteps } from './gas-snapshots.ts'
import { hardfork } from './hardfork.ts'
import { interceptInitcode } from './intercept-initcode.ts'
import { lastCall } from './last-call.ts'
import { haltedCreators, linkedAttempts } from './linked-creations.ts'
import { mappingSlots } from './mapping-slots.ts'
import { mockCall } from './mock-call.ts'
import { mockFunction } from './mock-function.ts'
import { pranks } from './prank.ts'
import { rawTransactions } from './raw-transactions.ts'
import { recordLogs } from './record-logs.ts'
import { recordStorage } from './record-storage.ts'
import { safeMemory } from './safe-memory.ts'
import { skip } from './skip.ts'
import { stateDiff } from './state-diff.ts'
import { stateSnapshots } from './state-snapshots.ts'
import { accessSteps, storageHooks } from './storage-hooks.ts'
import { unmetExpectations } from './unmet.ts'
import { warmth } from './warmth.ts'

export { recordDeployment } from './account-accesses.ts'
export { takeBackDeals } from './accounts.ts'
export { isAssumeRejection } from './assume.ts'
export { installBlockHistory, serveBlockHistory } from './block-history.ts'
export { recordedSnapshots } from './gas-snapshots.ts'
export { HARDFORK_OF_FORKS } from './hardfork.ts'
export { skipReason } from './skip.ts'
export { hasFailedAssertion, stateSnapshots } from './state-snapshots.ts'
export { storageCallbacks } from './storage-hooks.ts'
export { type Unmet, unmetExpectation } from './unmet.ts'

/** The families that act on the EVM, in the order in which their hooks run. */
export function evmFamilies(custom: readonly Family[]): Family[] {
  return [
    // These see every instruction and call, as they are before any other family acts.
    gasSnapshots,
    sectionSteps,
    debugTrace,
    linkedAttempts,
    forgeEndings,
    haltedCreators,
    interceptInitcode,
    // A mocked function changes whose code is called, which expectations and mocks go by.
    mockFunction,
    // These see every call, since an answer further down ends the `enter` hooks.
    assumeNoRevert,
    expectRevert,
    expectCall,
    pranks,
    ...custom,
    mockCall,
    accessList,
    broadcasts,
    // A slot gets its arbitrary value before the read is recorded.
    arbitraryStorage,
    recordStorage,
    accountAccesses,
    mappingSlots,
    accessSteps,
    storageHooks,
    blockHistory,
    safeMemory,
    // At the end of a test, missing calls are reported before missing logs and creations.
    expectEmit,
    expectCreate,
    recordLogs,
    // The rest have no hooks.
    accounts,
    allocs,
    assume,
    attachments,
    blockValues,
    callers,
    cheatedFees,
    gasMetering,
    hardfork,
    lastCall,
    rawTransactions,
    skip,
    stateDiff,
    stateSnapshots,
    unmetExpectations,
    warmth,
  ]
}
