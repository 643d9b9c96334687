// What state asks of the host. A record is given by its offset.

/** Makes the memory of the core reach `end`. */
export declare function grow(end: f64): void

/** Stores what the fork has for an account or slot. It throws until that has been fetched. */
export declare function fetchRecord(record: u32): void

export declare function isInAccessList(record: u32): bool

/** Whether `cool` is to spare an account and its slots. */
export declare function staysWarm(account: u32): bool
