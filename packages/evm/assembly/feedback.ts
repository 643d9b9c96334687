// Records the comparisons that code makes, for the fuzzer. The translator puts an Observe before
// each one only while feedback is on, so other code runs as if this file did not exist.
//
// Sites are found by hashing content, never addresses, so that a campaign does not depend on what
// ran before it.

import {
  COMPARING_CALLS_START,
  ENTRY_SIZE,
  EQUAL,
  GREATER,
  IS_WIDE,
  KIND_EQUALITY,
  KIND_SIGNED,
  KIND_UNSIGNED,
  LESS,
  NEWS_CLOSER,
  NEWS_OUTCOME,
  NEWS_PROBE,
  NEWS_SITE,
  PREIMAGE_CAPACITY,
  PREIMAGE_SIZE,
  PREIMAGES_START,
  TRACE_CAPACITY,
  TRACE_START,
  VARIES,
  VISITS_TO_SETTLE,
} from '../src/engine/feedback-protocol'
import { Instruction } from './block'
import { Frame } from './frame'
import { LEFT_OPERAND, RIGHT_OPERAND, SCRATCH_WORD, WORD_SIZE } from './layout'
import { forgetProbes, forgetVisits, Probe, probeIdOf, Site, siteIdOf } from './probes'
import { Word } from './word'

/** What an Observe looks at. The first three are the kinds of comparison. The others take a range of memory. */
export enum Watch {
  Equality,
  Unsigned,
  Signed,
  Hash,
  Call,
}

const WATCH_BITS: u32 = 3
/** Enough for a loop over the bytes of a word. */
const MAX_VISITS: u32 = 40
/** A search through a list tests each element for equality. */
const MAX_EQUALITY_VISITS: u32 = 128
/** Later turns of a loop bring news, but only their equalities are worth solving. */
const MAX_LISTED_VISITS: u32 = 12
/** Lengths, offsets and counters are narrower than this. */
const WIDE_BITS: u64 = 20
/** Code is known by its first bytes, which hold neither immutables nor constructor arguments. */
const IDENTIFYING_BYTES: u32 = 96
const SELECTOR_SIZE: u32 = 4
const MAGNITUDE_BITS: u64 = 21

@unmanaged
class Entry {
  @inline get left(): Word {
    return Word.at(changetype<usize>(this))
  }

  @inline get right(): Word {
    return Word.at(changetype<usize>(this) + WORD_SIZE)
  }

  @inline describe(site: u32, probe: u32, kind: u32, outcome: u32, news: u32, visit: u32): void {
    store<u32>(changetype<usize>(this), probe, 2 * WORD_SIZE)
    store<u32>(
      changetype<usize>(this),
      kind | (outcome << 8) | (news << 16) | (visit << 24),
      2 * WORD_SIZE + 4,
    )
    store<u32>(changetype<usize>(this), site, 2 * WORD_SIZE + 8)
  }
}

/** Whether new blocks get Observes. */
export let isInstrumenting = false
let isTracing = false
let comparingCallCount: u32 = 0
/** The number of the trace, shifted to leave a byte for a count of visits. */
let stamp: u32 = 0
let context: u32 = 0
let entryCount: i32 = 0
let preimageCount: i32 = 0
let allNews: u32 = 0

export function resetProbes(comparingCalls: u32): void {
  forgetProbes()
  comparingCallCount = comparingCalls
}

/** The host must then discard the blocks. */
export function setInstrumenting(isOn: bool): void {
  isInstrumenting = isOn
  isTracing = false
}

/** Traces with different contexts have different probes. */
export function switchContext(newContext: u32): void {
  stamp += 1 << 8
  if (stamp === 0) {
    forgetVisits()
    stamp = 1 << 8
  }
  context = newContext
}

export function beginTrace(newContext: u32): void {
  switchContext(newContext)
  entryCount = 0
  preimageCount = 0
  allNews = 0
  isTracing = true
}

/** Returns the news of all its visits. */
export function endTrace(): u32 {
  isTracing = false
  return allNews
}

/** Pauses or resumes a trace. Returns whether one was running. */
export function setTracing(isOn: bool): bool {
  const wasOn = isTracing
  isTracing = isOn
  return wasOn
}

export function countEntries(): i32 {
  return entryCount
}

/** Puts the preimages behind the entries without their unused room, and returns the size of it all. */
export function packTrace(): usize {
  let end: usize = TRACE_START + entryCount * ENTRY_SIZE
  for (let index = 0; index < min(preimageCount, PREIMAGE_CAPACITY); index++) {
    const record: usize = PREIMAGES_START + index * PREIMAGE_SIZE
    const size: usize = 4 + load<u32>(record)
    for (let at: usize = 0; at < size; at += 8) store<u64>(end + at, load<u64>(record + at))
    end += size
  }
  return end - TRACE_START
}

function mix(hash: u32, value: u32): u32 {
  const product = (hash ^ value) * 0x9e3779b1
  return product ^ (product >> 15)
}

/** What an Observe has in place of a result. */
export function observation(frame: Frame, position: u32, watch: Watch): u32 {
  let hash: u32 = 0
  const size = min(frame.codeSize, IDENTIFYING_BYTES)
  for (let at: u32 = 0; at < size; at += 4) hash = mix(hash, load<u32>(frame.code + at))
  return (mix(mix(hash, position), 0) << WATCH_BITS) | watch
}

export function observe(frame: Frame, observer: Instruction, first: Word, second: Word): void {
  if (!isTracing) return
  const watch = observer.result & ((1 << WATCH_BITS) - 1)
  if (watch <= Watch.Signed) compare(observer, watch, first, second)
  else if (watch === Watch.Hash) keepPreimage(frame, first, second)
  else compareArguments(frame, observer, first, second)
}

function isInMemory(frame: Frame, offset: Word, size: Word): bool {
  return offset.fitsIn(32) && size.fitsIn(32) && offset.limb0 + size.limb0 <= u64(frame.memorySize)
}

function keepPreimage(frame: Frame, offset: Word, size: Word): void {
  if (!isInMemory(frame, offset, size) || size.limb0 > u64(PREIMAGE_SIZE - 4)) return
  const record: usize = PREIMAGES_START + (preimageCount++ % PREIMAGE_CAPACITY) * PREIMAGE_SIZE
  store<u32>(record, u32(size.limb0))
  const source = frame.memoryAt(offset)
  for (let at: usize = 0; at < usize(size.limb0); at += 4) {
    store<u32>(record + at, load<u32>(source + at), 4)
  }
}

/** An assertion cheatcode compares in the host, so its operands are taken from its calldata. */
function compareArguments(frame: Frame, observer: Instruction, offset: Word, size: Word): void {
  if (!isInMemory(frame, offset, size) || size.limb0 < u64(SELECTOR_SIZE + 2 * WORD_SIZE)) return
  const data = frame.memoryAt(offset)
  for (let index: u32 = 0; index < comparingCallCount; index++) {
    const record = COMPARING_CALLS_START + (index << 3)
    if (load<u32>(record) !== load<u32>(data)) continue
    Word.at(LEFT_OPERAND).loadBigEndian(data + SELECTOR_SIZE)
    Word.at(RIGHT_OPERAND).loadBigEndian(data + SELECTOR_SIZE + WORD_SIZE)
    compare(observer, load<i32>(record, 4), Word.at(LEFT_OPERAND), Word.at(RIGHT_OPERAND))
    return
  }
}

/** A word's length in bits and then its leading bits, which orders words by size. */
function magnitude(word: Word): u32 {
  if (word.upperLimbs === 0) return leadingBits(word.limb0, 0, 64)
  if (word.limb3 !== 0) return leadingBits(word.limb3, word.limb2, 256)
  if (word.limb2 !== 0) return leadingBits(word.limb2, word.limb1, 192)
  return leadingBits(word.limb1, word.limb0, 128)
}

function leadingBits(high: u64, low: u64, width: u64): u32 {
  const zeros = clz(high)
  const leading = (high << zeros) | ((low >> 1) >> (63 - zeros))
  return u32(((width - zeros) << MAGNITUDE_BITS) | (leading >> (64 - MAGNITUDE_BITS)))
}

function compare(observer: Instruction, kind: i32, left: Word, right: Word): void {
  const siteId = siteIdOf(observer, mix(u32(observer.result) >> WATCH_BITS, context))
  const site = Site.at(siteId)
  let visit = site.counter - stamp
  if (visit > MAX_EQUALITY_VISITS) visit = 0
  else if (visit >= (kind === KIND_EQUALITY ? MAX_EQUALITY_VISITS : MAX_VISITS)) return
  site.counter = stamp + visit + 1
  const probeId = probeIdOf(site, visit)
  let isWide = true
  let outcome: i32
  let distance: u32
  let lowGap: u64
  if ((left.upperLimbs | right.upperLimbs) === 0) {
    const least = min(left.limb0, right.limb0)
    const most = max(left.limb0, right.limb0)
    // Solidity checks each length, offset and allocation against 2^64 - 1, which none comes near.
    if (most === u64.MAX_VALUE && least >> WIDE_BITS === 0 && kind === KIND_UNSIGNED) return
    isWide = most >> WIDE_BITS !== 0
    lowGap = most - least
    outcome = lowGap === 0 ? EQUAL : least === left.limb0 && kind !== KIND_EQUALITY ? LESS : GREATER
    distance = leadingBits(lowGap, 0, 64)
  } else {
    const isLess = kind === KIND_SIGNED ? left.isSignedLessThan(right) : left.isLessThan(right)
    const gap = Word.at(SCRATCH_WORD)
    gap.setDifference(isLess ? right : left, isLess ? left : right)
    // The optimizer turns `x == c` into a test of `x - c`, which is near zero from either side.
    if (kind === KIND_EQUALITY && gap.isNegative) gap.negate()
    lowGap = gap.limb0
    outcome = gap.isZero ? EQUAL : isLess && kind !== KIND_EQUALITY ? LESS : GREATER
    distance = magnitude(gap)
  }
  const fingerprint = u16(mix(mix(distance, u32(lowGap)), u32(lowGap >> 32)))

  const probe = Probe.at(probeId)
  let news: u32 = 0
  if (probe.visits === 0) {
    news = NEWS_PROBE
    probe.distance = distance
    probe.fingerprint = fingerprint
  } else if ((probe.outcomes & outcome) === 0) {
    news = NEWS_OUTCOME
    probe.outcomes |= u8(VARIES)
  } else if (fingerprint !== probe.fingerprint) {
    probe.outcomes |= u8(VARIES)
  }
  probe.outcomes |= u8(outcome)
  if (news !== 0) {
    if ((site.outcomes & outcome) === 0) news |= NEWS_SITE
    site.outcomes |= u8(outcome)
  }
  if (distance < probe.distance) {
    probe.distance = distance
    news |= NEWS_CLOSER
  }
  allNews |= news

  if (i32(probe.visits) < VISITS_TO_SETTLE) probe.visits++
  else if ((probe.outcomes & VARIES) === 0) return
  if (entryCount === TRACE_CAPACITY) return
  if (visit >= MAX_LISTED_VISITS && kind !== KIND_EQUALITY) return
  const entry = changetype<Entry>(TRACE_START + entryCount++ * ENTRY_SIZE)
  entry.left.set(left)
  entry.right.set(right)
  entry.describe(siteId, probeId, kind, isWide ? outcome | IS_WIDE : outcome, news, visit)
}
