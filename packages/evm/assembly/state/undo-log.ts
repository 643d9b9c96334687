// The undo log holds the image that each record had before its first change after a point.

import { EPOCH, IMAGE_SIZE, LOADED } from '../../src/state/protocol'
import { StateRecord } from './record'
import { Region } from './region'

function list(record: StateRecord): void {
  record.isListed = 1
  store<u32>(Region.listed.take(4), record.id)
}

/** Must come before any change to a record. */
export function edit(record: StateRecord): void {
  if (record.stamp < load<u32>(EPOCH)) {
    record.stamp = load<u32>(EPOCH)
    record.saveTo(Region.undoLog.take(IMAGE_SIZE))
  }
  if (record.isListed === 0) list(record)
}

function write(image: usize): void {
  const record = StateRecord.at(load<u32>(image))
  record.restoreFrom(image)
  record.stamp = 0
  if (record.has(LOADED) && record.isListed === 0) list(record)
}

/** Writes an image as a change that can itself be undone. */
export function overwrite(image: usize): void {
  StateRecord.at(load<u32>(image)).saveTo(Region.undoLog.take(IMAGE_SIZE))
  write(image)
}

export function undoTo(end: u32): void {
  const log = Region.undoLog
  while (log.size > end) {
    write(log.start + log.size - IMAGE_SIZE)
    log.size -= IMAGE_SIZE
  }
}
