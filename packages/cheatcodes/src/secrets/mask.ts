import { toWordHex } from '#evm'
import type { ShortSecret } from './short.ts'
import { SHORTEST, SHORTEST_PASSWORD, type Spelling } from './spellings.ts'

/** Fields of results that hold bytes, and must stay hex. */
const RAW_FIELDS = new Set(['data', 'output', 'topics', 'calldata'])
/** Fields that name a test, an account, a file or a seed, only count, or are stored as the test asked. */
const PUBLIC_FIELDS = new Set([
  'signature',
  'status',
  'kind',
  'path',
  'replay',
  'readings',
  'gasCounts',
  'search',
  'contract',
  'invariant',
  'failedIn',
  'phase',
  'address',
  'caller',
  'sender',
  'target',
  'gasSnapshots',
])

const CODE_FIELDS = new Set(['name', 'location'])
const WORD_DIGITS = 64

interface StorageChange {
  slot: bigint
  before: bigint
  after: bigint
}

/** Hides in neighbouring slots together, since a long string is cut into them wherever a word ends. */
function hideInStorage(changes: StorageChange[], hide: (hex: string) => string): StorageChange[] {
  const copies = changes.map((change) => ({ ...change }))
  const runs: StorageChange[][] = []
  for (const change of copies.toSorted((left, right) => (left.slot < right.slot ? -1 : 1))) {
    if (runs.at(-1)?.at(-1)?.slot !== change.slot - 1n) runs.push([])
    runs.at(-1)?.push(change)
  }
  for (const run of runs) {
    for (const side of ['before', 'after'] as const) {
      const digits = hide(`0x${run.map((it) => toWordHex(it[side]).slice(2)).join('')}`).slice(2)
      for (const [at, change] of run.entries())
        change[side] = BigInt(`0x${digits.slice(at * WORD_DIGITS, (at + 1) * WORD_DIGITS)}`)
    }
  }
  return copies
}

/** Unlike `toLowerCase`, it keeps every character in its place. */
function foldCase(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())
}

function standsAlone(text: string, at: number, { length }: string): boolean {
  return !/[a-z\d]/.test(text.charAt(at - 1) + text.charAt(at + length))
}

/** By their first characters, longest first. A regular expression took 80 ms to compile for 256 keys. */
function indexOf(spellings: Spelling[]): Map<string, Spelling[]> {
  const index = new Map<string, Spelling[]>()
  for (const [text, label] of spellings.sort(([left], [right]) => right.length - left.length)) {
    const form = foldCase(text)
    const start = form.slice(0, SHORTEST_PASSWORD)
    index.set(start, [...(index.get(start) ?? []), [form, label]])
  }
  return index
}

/** A copy of plain data with a label for each secret in its text, and zeros for each in its bytes. */
export function mask<Data>(
  data: Data,
  spellings: () => Spelling[],
  short: readonly ShortSecret[],
): Data {
  let index: Map<string, Spelling[]> | undefined

  function hide(text: string, isRaw: boolean): string {
    if (text.length < SHORTEST_PASSWORD) return text
    index ??= indexOf(spellings())
    if (index.size === 0) return text
    const folded = foldCase(text)
    let [shown, done] = ['', 0]
    for (let at = 0; at <= text.length - SHORTEST_PASSWORD; at = Math.max(at + 1, done)) {
      const rivals = index.get(folded.slice(at, at + SHORTEST_PASSWORD))
      const found = rivals?.find(
        ([form]) =>
          folded.startsWith(form, at) &&
          (form.length >= SHORTEST || (!isRaw && standsAlone(folded, at, form))),
      )
      if (!found) continue
      const [form, label] = found
      const before = text.slice(done, at)
      done = at + form.length
      if (isRaw) shown += before + form.replace(/[^x]/gs, '0')
      else {
        // The label also stands for a `0x` before a number, and for a `[1.2e76]` after it.
        shown += before.replace(/0x0*$/, '') + label
        done += /^ \[[\d.]+e\d+\]/.exec(text.slice(done, done + 16))?.[0].length ?? 0
      }
    }
    return shown + text.slice(done)
  }

  function hideShort(text: string, field: string): string {
    const isRaw = RAW_FIELDS.has(field)
    return short.reduce((rest, it) => (isRaw ? it.hideInBytes(rest) : it.hideInText(rest)), text)
  }

  /** The names and lines of the source code are known to all, so they hold no short secret. */
  function visit(value: unknown, field: string, isCode = false): unknown {
    if (PUBLIC_FIELDS.has(field)) return value
    if (typeof value === 'string') {
      const text = hide(value, RAW_FIELDS.has(field))
      return isCode ? text : hideShort(text, field)
    }
    if (typeof value === 'bigint')
      return value < 2n ** 64n ? value : BigInt(`0x${hide(value.toString(16), true)}`)
    if (Array.isArray(value)) {
      // An event's arguments are pairs of a name and a value.
      const visitItem = (item: unknown): unknown =>
        field === 'args' && Array.isArray(item)
          ? item.map((it, at) => visit(it, field, at === 0))
          : visit(item, field, isCode)
      const hideInBytes = (hex: string): string => visit(hex, 'data') as string
      return (field === 'storage' ? hideInStorage(value, hideInBytes) : value).map(visitItem)
    }
    if (value instanceof Map) return new Map([...value].map(([key, it]) => [key, visit(it, field)]))
    if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value
    return Object.fromEntries(
      Object.entries(value).map(([name, it]) => [
        name,
        visit(it, name, isCode || CODE_FIELDS.has(name)),
      ]),
    )
  }

  return visit(data, '') as Data
}
