// What a campaign knows of each comparison. A site is a place in some code, within one context. A
// probe is the n-th visit to a site within one trace, which tells apart the turns of a loop and the
// callers of a shared function.
//
// Both lie in the order in which the campaign first reached them, which later runs mostly repeat.
// Scattered by their hashes, most of a comparison's time would go into waiting for memory.

import {
  PROBE_COUNT,
  PROBE_SIZE,
  PROBES_START,
  SITE_BUCKET_COUNT,
  SITE_BUCKETS_START,
  SITE_COUNT,
  SITE_SIZE,
  SITES_START,
} from '../src/engine/feedback-protocol'
import { Instruction } from './block'

/** The host reads `outcomes` and `visits` by offset. */
@unmanaged
export class Probe {
  distance!: u32
  fingerprint!: u16
  outcomes!: u8
  visits!: u8
  /** That of the next visit, or zero. */
  nextId!: u32

  @inline static at(id: u32): Probe {
    return changetype<Probe>(PROBES_START + id * PROBE_SIZE)
  }
}

@unmanaged
export class Site {
  key!: u32
  /** The stamp of the last trace to visit it, plus the count of those visits. */
  counter!: u32
  firstProbeId!: u32
  latestProbeId!: u32
  nextInBucket!: u16
  /** Those that it has shown in any of its visits. */
  outcomes!: u8

  @inline static at(id: u32): Site {
    return changetype<Site>(SITES_START + id * SITE_SIZE)
  }
}

// Zero stands for none.
let siteCount: u32 = 1
let probeCount: u32 = 1

export function forgetProbes(): void {
  while (siteCount > 1) store<u16>(bucketOf(Site.at(--siteCount).key), 0)
  probeCount = 1
}

export function forgetVisits(): void {
  for (let id: u32 = 1; id < siteCount; id++) Site.at(id).counter = 0
}

function bucketOf(key: u32): usize {
  return SITE_BUCKETS_START + ((key & (SITE_BUCKET_COUNT - 1)) << 1)
}

/** An Observe keeps the site that it has last found as its detail. */
export function siteIdOf(observer: Instruction, key: u32): u32 {
  const last = observer.detail
  if (last - 1 >= siteCount - 1 || Site.at(last).key !== key) observer.detail = findSite(key)
  return observer.detail
}

/** Once there is no room for more, sites are shared, and so are probes. */
function findSite(key: u32): u32 {
  let id: u32 = load<u16>(bucketOf(key))
  while (id !== 0 && Site.at(id).key !== key) id = Site.at(id).nextInBucket
  if (id !== 0) return id
  if (siteCount === SITE_COUNT) return 1 + (key % (SITE_COUNT - 1))
  const site = Site.at(siteCount)
  site.key = key
  site.counter = 0
  site.firstProbeId = addProbe(key)
  site.outcomes = 0
  site.nextInBucket = load<u16>(bucketOf(key))
  store<u16>(bucketOf(key), u16(siteCount))
  return siteCount++
}

/** The probe of a visit. Visits come in their order, from zero. */
export function probeIdOf(site: Site, visit: u32): u32 {
  if (visit === 0) {
    site.latestProbeId = site.firstProbeId
  } else {
    const previous = Probe.at(site.latestProbeId)
    if (previous.nextId === 0) previous.nextId = addProbe(site.key + visit)
    site.latestProbeId = previous.nextId
  }
  return site.latestProbeId
}

function addProbe(key: u32): u32 {
  if (probeCount === PROBE_COUNT) return 1 + (key % (PROBE_COUNT - 1))
  const probe = Probe.at(probeCount)
  probe.outcomes = 0
  probe.visits = 0
  probe.nextId = 0
  return probeCount++
}
