// Callbacks into the host, imported from a module named after this file. Operands are addresses of
// stack words.
//
// One that reads state may throw because the state must first be fetched. The instruction then
// runs again, so it calls the host before it changes the stack or charges gas.

/** Puts the running frame's code in memory, translated for that frame's hardfork. */
export declare function placeCode(): void

/** Shows hooks an instruction that they have asked for. True if one reverts the frame. */
export declare function announceStep(opcode: i32): bool

/** Shows hooks an SLOAD, or an SSTORE if `newValue` is not zero. */
export declare function announceAccess(slot: u32, newValue: usize): void

/**
 * Readies the call that the running frame has stopped for, under isolation. Returns the call's opcode,
 * ISOLATED_CALL once it has begun a transaction, or zero if the call cannot be a plain one.
 */
export declare function isolateCall(opcode: i32): i32

/** Settles the transaction of the running frame, and gives the frame the gas that its caller is to see. */
export declare function settleCall(): void

export declare function hashCode(code: u32, word: usize): void

/** Copies from some code, which reads as zeros past its end. */
export declare function copyCode(code: u32, destination: usize, offset: u32, size: u32): void

/** Writes a value of the block or transaction to `word`, which holds the input if there is one. */
export declare function readEnvironment(opcode: i32, word: usize): void

/** Records a log whose topics are consecutive stack words. True if a hook reverts the frame. */
export declare function log(topics: usize, topicCount: u32, data: usize, size: u32): bool

/** Reports a marker. Returns whether it is to be pushed as zero. */
export declare function countMarker(group: u32, index: u32): bool
