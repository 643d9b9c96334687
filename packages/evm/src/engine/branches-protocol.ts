// What the host and the core agree on about branches. Both compilers read this file, so it holds
// nothing but plain numbers. The tables lie between those of feedback and the blocks.

/** A hash table of conditional jumps. A key is the identity of the code, and then the position. */
export const JUMP_KEYS_START = 57 << 16
export const JUMP_COUNT = 7 << 12

/** After the branches of jumps come those of SSTORE, which has one for each 32 bits of a value's size. */
export const FIRST_SIZE_BRANCH = JUMP_COUNT * 2
export const BRANCH_COUNT = 1 << 16

/** One byte for each branch. */
export const BRANCH_STATES_START = JUMP_KEYS_START + JUMP_COUNT * 8
export const BRANCH_TAKEN = 1
/** It has been taken, and the host wants to know whether it is taken again. */
export const BRANCH_AWAITED = 2

/** The branches in the order that they were first taken: 2 bytes each. */
export const BRANCH_LOG_START = BRANCH_STATES_START + BRANCH_COUNT

/** Code is known by its first bytes, which hold neither immutables nor constructor arguments. */
export const CODE_HEAD_SIZE = 128
/** Where the host puts them to learn their identity. */
export const CODE_HEAD_START = JUMP_KEYS_START - CODE_HEAD_SIZE
