// Runs generated programs on forge and on cheatvm, and prints the smallest form of those that differ.
//
//   npm run differential -- [--count 1000] [--seed 1] [--shrink 5] [--engine reference]
//                           [--topics forks,snapshots] [--without replays] [SEED…]

import { parseArgs } from 'node:util'
import { mochaGlobalSetup } from '../test/cli/cheatvm.ts'
import { excuseChance } from './differential/chance.ts'
import { type Comparison, compare } from './differential/compare.ts'
import { generate } from './differential/generate.ts'
import { isInvariant, type Program } from './differential/program.ts'
import { describeComparison } from './differential/report.ts'
import { Rig } from './differential/rig.ts'
import { shrink } from './differential/shrink.ts'
import { TOPICS, type Topic } from './differential/topics.ts'

const CHUNK = 2000

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    shrink: { type: 'string', default: '5' },
    engine: { type: 'string', default: 'wasm' },
    topics: { type: 'string', default: Object.keys(TOPICS).join() },
    without: { type: 'string' },
  },
})
const [wanted, unwanted] = [flags.topics.split(','), flags.without?.split(',') ?? []]
const unknown = [...wanted, ...unwanted].find((topic) => !(topic in TOPICS))
if (unknown) throw new Error(`${unknown} is none of the topics: ${Object.keys(TOPICS).join(', ')}`)
const topics = wanted.filter((topic) => !unwanted.includes(topic)) as Topic[]
const seeds =
  positionals.length > 0
    ? positionals.map(Number)
    : Array.from({ length: Number(flags.count) }, (_, at) => Number(flags.seed) + at)

mochaGlobalSetup()
const rig = await Rig.start({ seats: 250, engine: flags.engine })
const found: Comparison[] = []
const tally: Record<string, number> = {}
// Those that can share a process go together, since starting one takes as long as a hundred programs.
const groupOf = (program: Program): number =>
  Number(program.startsOnFork) * 4 + Number(isInvariant(program)) * 2 + Number(program.isolate)
const all = seeds
  .map((seed) => generate(seed, topics))
  .sort((left, right) => groupOf(right) - groupOf(left))
for (let at = 0; at < all.length; at += CHUNK) {
  const programs = all.slice(at, at + CHUNK)
  for (const first of await compare(rig, programs)) {
    const comparison = await excuseChance(rig, first)
    if (comparison.difference) found.push(comparison)
    const outcome = comparison.difference ? 'different' : (comparison.listedAs ?? 'the same')
    tally[outcome] = (tally[outcome] ?? 0) + 1
  }
  console.log(`${at + programs.length} programs:`, tally)
  if (found.length > 0)
    console.log('Seeds that differ:', ...found.map(({ program }) => program.seed))
}
for (const smallest of await shrink(rig, found.slice(0, Number(flags.shrink)))) {
  console.log(describeComparison(smallest))
}
rig.stop()
process.exitCode = found.length > 0 ? 1 : 0
