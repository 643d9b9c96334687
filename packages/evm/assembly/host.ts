// Callbacks into the host, imported from a module named after this file. Operands are addresses of
// stack words. The functions that return a number return the gas to charge.
//
// One that reads state may throw because the state must first be fetched. The instruction then
// runs again, so it calls the host before it changes the stack or charges gas.

/** Replaces the slot number at `word` with the slot's value. */
export declare function loadSlot(word: usize): u32

/** Writes the word below `key` to that slot. */
export declare function storeSlot(key: usize): u32

/** Shows hooks a write that is about to halt the frame, as forge records it all the same. */
export declare function refuseWrite(key: usize): void

export declare function loadTransient(word: usize): void

export declare function storeTransient(key: usize): void

/** Replaces the address at `word` with what BALANCE, EXTCODESIZE or EXTCODEHASH gives. */
export declare function readAccount(opcode: i32, word: usize): u32

/** Selects an account for `copyCode`. */
export declare function selectAccount(word: usize): u32

/** Copies from the selected account's code, which reads as zeros past its end. */
export declare function copyCode(destination: usize, offset: u32, size: u32): void

/** Selects the account that is about to be called. */
export declare function selectCallee(word: usize, mayCreateAccount: bool): u32

/** Warms the selected account if the gas left covers that, once a warm access has been paid. */
export declare function loadSelected(): void

/** Writes a value of the block or transaction to `word`, which holds the input if there is one. */
export declare function readEnvironment(opcode: i32, word: usize): void

/** Copies a range, already checked, of the last call's return data. */
export declare function copyReturnData(destination: usize, offset: u32, size: u32): void

/** Records a log whose topics are consecutive stack words. True if a hook reverts the frame. */
export declare function log(topics: usize, topicCount: u32, data: usize, size: u32): bool

export declare function selfDestruct(beneficiary: usize): u32

/** Reports a marker. Returns whether it is to be pushed as zero. */
export declare function countMarker(group: u32, index: u32): bool

/** Makes the memory of the core reach `end`. */
export declare function grow(end: usize): void
