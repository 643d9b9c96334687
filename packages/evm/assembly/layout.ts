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
