// Scratch space, private to the core and dead between instructions. Nothing in the core is ever
// allocated or freed: its classes are views over memory that is laid out by hand.

export const WORD_SIZE: u32 = 32

export const SCRATCH_WORD: usize = 256
export const WIDE_OPERAND: usize = 320 // 64 bytes
export const QUOTIENT: usize = 512 // 64 bytes
export const REMAINDER: usize = 576
export const SHIFTED_DIVISOR: usize = 640
export const SHIFTED_DIVIDEND: usize = 704 // 68 bytes
export const LEFT_OPERAND: usize = 832
export const RIGHT_OPERAND: usize = 864
export const KECCAK_STATE: usize = 1280 // 200 bytes
export const KECCAK_SPARE_STATE: usize = 1480 // 200 bytes

/** A block reaches less far into the stack than this, and the addresses that it names are higher. */
export const STACK_REACH: i32 = 1 << 15
/** For results whose slot is still needed. These last from one instruction to the next exit. */
export const SPARE_WORDS: i32 = STACK_REACH // 64 words
/** For the words that an exit must save before it overwrites their slots. */
export const SAVED_WORDS: i32 = SPARE_WORDS + 2048 // 64 words
export const STACK_MODEL: usize = 40 << 10 // 5,120 bytes
export const RECENT_CONSTANTS: usize = 48 << 10 // 4,096 bytes
