// What the host and the core agree on about feedback. Both compilers read this file, so it holds
// nothing but plain numbers. The tables lie between the scratch space and the blocks.

/** A hash table of the sites of assembly/probes.ts: 2 bytes for each bucket. */
export const SITE_BUCKETS_START = 1 << 16
export const SITE_BUCKET_COUNT = 1 << 15

export const SITES_START = 1 << 17
export const SITE_COUNT = 1 << 16
export const SITE_SIZE = 20

export const PROBES_START = 11 << 17
export const PROBE_COUNT = 1 << 17
export const PROBE_SIZE = 12
export const PROBE_OUTCOMES = 6
export const PROBE_VISITS = 7

/** A trace entry is two operands, then the probe, its kind, outcome, news, visit and site. */
export const TRACE_START = 23 << 17
export const TRACE_CAPACITY = 4096
export const ENTRY_SIZE = 76
export const ENTRY_PROBE = 64
export const ENTRY_KIND = 68
export const ENTRY_OUTCOME = 69
export const ENTRY_NEWS = 70
export const ENTRY_VISIT = 71
export const ENTRY_SITE = 72

/** A preimage is a 4-byte length and then the bytes that were hashed. The newest are kept. */
export const PREIMAGES_START = 13 << 18
export const PREIMAGE_CAPACITY = 32
export const PREIMAGE_SIZE = 512

/** Pairs of a selector and a kind, for calls that compare their first two arguments. */
export const COMPARING_CALLS_START = 7 << 19

export const KIND_EQUALITY = 0
export const KIND_UNSIGNED = 1
export const KIND_SIGNED = 2

// The outcomes of a probe, as bits. A test for equality reports any difference as GREATER.
export const LESS = 1
export const EQUAL = 2
export const GREATER = 4
/** Kept with the outcomes: the difference between the operands has not always been the same. */
export const VARIES = 8
/** Kept with an entry's outcome: an operand is too large to be a length, an offset or a counter. */
export const IS_WIDE = 16

/** A probe that has not varied in this many visits is left out of traces until it does. */
export const VISITS_TO_SETTLE = 8

// What a visit showed for the first time, as bits.
export const NEWS_PROBE = 1
export const NEWS_OUTCOME = 2
export const NEWS_CLOSER = 4
/** The outcome is new to the place in the code, and not only to this turn of a loop. */
export const NEWS_SITE = 8
