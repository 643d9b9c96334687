// What the host and the WebAssembly core agree on. Both compilers read this file, so it holds
// nothing but plain numbers.

// Memory holds shared cells, scratch space, feedback, translated blocks, contract code, recent
// hashes, and then the regions of state/protocol.ts, of which the frames are the first.
export const BLOCKS_START = 1 << 22
export const CODE_START = 1 << 24
export const FRAMES_START = 38 << 20
export const HASHES_START = FRAMES_START - (1 << 18)

// The addresses of 32-bit cells.
/** The innermost open frame, or zero. */
export const RUNNING_FRAME = 160
/** How many of the transaction's logs stand, if they are being kept. */
export const LOG_COUNT = 164
export const INIT_CODE_SIZE_LIMIT = 168
/** The core leaves to the host each call that is this deep or less. */
export const WATCHED_DEPTH = 172
/** Whether it also leaves those to `WATCHED_CALLEES`. */
export const WATCHES_CALLEES = 176
export const WATCHES_STORAGE = 180
export const WATCHES_LOGS = 184
/** Set as a plain call returns. Its gas limit, gas left and refund follow, in 64 bits each. */
export const HAS_LAST_CALL = 188
export const LAST_CALL = 192
/** The bytes of EVM memory that all open frames may hold together. */
export const MEMORY_LIMIT = 220
/** Whether the core must ask the host before each call that a frame at depth 0 makes. */
export const ISOLATES_CALLS = 224
/**
 * A bit for each value of an address's last eleven bits. No bit is ever cleared, since a mock can
 * outlast any rollback, and one too many costs only time.
 */
export const WATCHED_CALLEES = 1024
export const CALLEE_MASK = 2047
/** A byte for each opcode, which says whether a hook wants to see it. */
export const WATCHED_OPCODES = 1792
/** That byte, if the opcode is wanted only when it names an account with no code. */
export const WATCHED_WITHOUT_CODE = 2

/** In place of an opcode: a plain CALL that the host has made a transaction. */
export const ISOLATED_CALL = 0x1f1

export const MAX_CALL_DEPTH = 1024

/** A frame is a header, then its stack (growing down), then its EVM memory (growing up). */
export const FRAME_HEADER_SIZE = 320
export const STACK_SIZE = 1024 * 32

/** Code is followed by this many zeros, so that a cut PUSH reads zeros and the end reads STOP. */
export const CODE_PADDING = 36

/** The top four bytes of the twelve-byte constants that coverage counts. */
export const MARKER_PREFIX = 0x7c0e4a9e

// The hardforks that change what the core does, by their places in HARDFORKS.
export const REVISION_TANGERINE = 1
export const REVISION_SPURIOUS_DRAGON = 2
export const REVISION_BYZANTIUM = 3
export const REVISION_CONSTANTINOPLE = 4
export const REVISION_PETERSBURG = 5
export const REVISION_ISTANBUL = 6
export const REVISION_BERLIN = 7
export const REVISION_LONDON = 8
export const REVISION_SHANGHAI = 10
export const REVISION_CANCUN = 11
export const REVISION_OSAKA = 13

// Why the core returned, when it was not with an opcode that ends or starts a frame.
export const EXIT_PAUSE = 256
export const EXIT_BLOCKS_FULL = 257
export const EXIT_REVERTED_BY_HOOK = 258
/** A transaction's own call has returned as a plain one. Its frame is still open. */
export const EXIT_RETURNED = 259

export const HALT_OUT_OF_GAS = 300
export const HALT_MEMORY_OUT_OF_GAS = 301
export const HALT_MEMORY_LIMIT = 302
export const HALT_OPERAND_TOO_LARGE = 303
export const HALT_STIPEND_SENTRY = 304
export const HALT_STACK_UNDERFLOW = 305
export const HALT_STACK_OVERFLOW = 306
export const HALT_INVALID_JUMP = 307
export const HALT_INVALID_INSTRUCTION = 308
export const HALT_UNKNOWN_OPCODE = 309
export const HALT_NOT_ACTIVATED = 310
export const HALT_STATIC_WRITE = 311
export const HALT_STATIC_TRANSFER = 312
export const HALT_RETURN_DATA_RANGE = 313
export const HALT_INIT_CODE_SIZE = 314
