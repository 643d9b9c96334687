import {
  BUCKETS,
  FRAMES,
  JOURNAL,
  LISTED,
  OUTER_SETS,
  RECORDS,
  RETURN_DATA,
  UNDO_LOG,
} from '../../src/state/protocol'
import { grow } from './host'

const MAX_HEADROOM: u64 = 1 << 28

/**
 * A part of memory that can grow. Only frames and records may be pointed at for long: frames never
 * move, and records only when a frame's memory grows.
 */
@unmanaged
export class Region {
  start!: usize
  size!: u32
  capacity!: u32

  @inline static at(address: usize): Region {
    return changetype<Region>(address)
  }

  @inline static get frames(): Region {
    return Region.at(FRAMES)
  }

  @inline static get records(): Region {
    return Region.at(RECORDS)
  }

  @inline static get buckets(): Region {
    return Region.at(BUCKETS)
  }

  @inline static get listed(): Region {
    return Region.at(LISTED)
  }

  @inline static get returnData(): Region {
    return Region.at(RETURN_DATA)
  }

  @inline static get outerSets(): Region {
    return Region.at(OUTER_SETS)
  }

  @inline static get undoLog(): Region {
    return Region.at(UNDO_LOG)
  }

  @inline static get journal(): Region {
    return Region.at(JOURNAL)
  }

  @inline reach(size: u32): void {
    if (size > this.capacity) widen(this, size)
  }

  /** Adds bytes at its end, and returns their address. */
  @inline take(bytes: u32): usize {
    const offset = this.size
    this.reach(offset + bytes)
    this.size = offset + bytes
    return this.start + offset
  }
}

function widen(region: Region, needed: u32): void {
  const extra = (u64(needed) + min<u64>(needed, MAX_HEADROOM) - region.capacity + 31) & ~31
  grow(f64(u64(Region.journal.start) + Region.journal.capacity + extra))
  for (let at: usize = JOURNAL; at > changetype<usize>(region); at -= offsetof<Region>()) {
    const later = Region.at(at)
    memory.copy(later.start + usize(extra), later.start, later.size)
    later.start += usize(extra)
  }
  region.capacity += u32(extra)
}
