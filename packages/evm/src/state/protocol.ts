// What the host and the core agree on about state. Both compilers read this file, so it holds
// nothing but plain numbers.

// Whatever grows lies in a region: a start, a size in use and a capacity, in three cells at these
// addresses. The regions follow each other in this order, and one that is full moves the later ones.
export const FRAMES = 32
export const RECORDS = 44
export const BUCKETS = 56
/** All of the working set, and perhaps records that have left it. */
export const LISTED = 68
export const RETURN_DATA = 80
/** The working sets of the transactions around an isolated one. */
export const OUTER_SETS = 92
export const UNDO_LOG = 104
export const JOURNAL = 116
export const REGION_SIZE = 4
export const REGION_CAPACITY = 8

// The addresses of 32-bit cells.
/** A record whose stamp is lower has not been saved in the undo log since the latest point. */
export const EPOCH = 128
/** That of the active fork, or zero for the local chain. */
export const SPACE = 132
export const WARM_COINBASE = 136
export const HAS_ACCESS_LIST = 140
export const JOURNAL_TOP = 144
export const JOURNAL_LENGTH = 148
/** A saved position may need the entries before this one. */
export const JOURNAL_PINNED = 152
/** Whether SELFDESTRUCT may remove every account that is CREATED. */
export const REMEMBERS_CREATIONS = 156
/** Whether the transaction's code has read a balance, or has tried to move ether. */
export const HAS_USED_ETHER = 216

/** Where the host puts the words, or the image, that it hands to the core. */
export const OPERANDS = 1680

/** A record is known by its offset in its region. The first two stand for empty and unset code. */
export const RECORD_SIZE = 160
export const UNSET_CODE = RECORD_SIZE
/** An image is a record's offset, and then the part of it that changes. */
export const IMAGE_SIZE = 104

// What a record is: the low two bits of its owner. The rest is a slot's account, a transient
// slot's local account, or four times an account's space.
export const OWNER_KIND = 3
export const KIND_SLOT = 0
export const KIND_TRANSIENT = 1
export const KIND_ACCOUNT = 2
export const KIND_CODE = 3

// The flags of accounts. Slots have the first two, and KNOWN.
/** In the working set: the running transaction has used it. */
export const LOADED = 1
export const WARM = 2
/** Written or called. Only such accounts are stored when the transaction ends. */
export const TOUCHED = 4
/** Created in this transaction. Its slots that are not loaded read as zero, and are cleared when it is stored. */
export const CREATED = 8
/** To be removed when this transaction ends. */
export const DESTROYED = 16
// An isolated call is a transaction inside another. These two hold only for the inner one.
/** SELFDESTRUCT may remove it (EIP-6780). */
export const JUST_CREATED = 32
export const JUST_DESTROYED = 64
/** Exists although it may be empty. Only the stock interpreter asks. */
export const PRESENT = 128
/** Of a stored account: it was created or removed here, so a fork has none of its storage. */
export const OWN_STORAGE = 256
/** Of a slot: its stored value has been fetched or written. */
export const KNOWN = 512

// The traits of an address, which its local record holds for every space, and no mark saves.
export const ALWAYS_WARM = 1
export const PRECOMPILE = 2
export const CHEAT_ADDRESS = 4

// The manner of a write to a balance or nonce, as bits. Without any, a revert takes back the difference.
export const WRITE_KEPT = 1
/** A revert puts the old value back, whatever has been kept since. */
export const WRITE_RESTORED = 2
/** It touches the account only if the journal hears of it. */
export const WRITE_UNTOUCHED = 4

// What a transaction does to its sender's nonce as it begins.
export const NONCE_UNUSED = 0
export const NONCE_RAISED = 1
/** forge takes it back for a test, past the journal. */
export const NONCE_RAISED_BRIEFLY = 2

// What undoing an entry of the journal does with the entry's word.
export const UNDO_SLOT = 0
export const UNDO_SLOT_WARMED = 1
export const UNDO_FLAGS_RAISED = 2
/** Takes it off the balance, so that a `deal` made since is kept, as in forge. */
export const UNDO_BALANCE_RAISED = 3
export const UNDO_NONCE_RAISED = 4
export const UNDO_BALANCE = 5
export const UNDO_NONCE = 6
export const UNDO_CODE = 7
