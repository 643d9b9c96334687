import { ALL_GAS, SELECTORS } from './encode.ts'
import { ACCOUNTS, type AccountName, type CallKind, type Program, type Step } from './program.ts'
import { Random } from './random.ts'
import { type Dice, PLAIN, TOPICS, type Topic } from './topics.ts'

const MAX_DEPTH = 3
const MAX_STEPS = 45
/** One less than `depth` in foundry.toml: the last call only reads. */
const HANDLER_CALLS = 3

const KINDS: readonly (CallKind | 'create' | 'create2')[] = [
  ...Array<CallKind>(9).fill('call'),
  'staticcall',
  'staticcall',
  'delegatecall',
  'delegatecall',
  'callcode',
  'create',
  'create',
  'create2',
]

/** These change how all else works, so they get more than their share of programs. */
const FAVOURED: readonly Topic[] = ['snapshots', 'forks']
const NEED_FORKS: readonly Topic[] = ['persistence', 'replays']

class Author implements Dice {
  private readonly random: Random
  private readonly topics: readonly Topic[]
  readonly accounts: readonly AccountName[]
  private readonly hasHandler: boolean
  private depth = 0
  private count = 0

  constructor(random: Random, topics: readonly Topic[], hasHandler: boolean) {
    this.hasHandler = hasHandler
    this.random = random
    this.topics = topics
    const rest = Object.keys(ACCOUNTS) as AccountName[]
    const remote: AccountName[] = topics.includes('forks') ? ['remote'] : []
    this.accounts = [...new Set(['first', ...remote, ...random.sample(rest, 2)] as const)]
  }

  below = (bound: number): number => this.random.below(bound)
  pick = <Item>(items: readonly Item[]): Item => this.random.pick(items)
  account = (): AccountName => this.pick(this.accounts)

  spareAccount(): AccountName {
    const name = this.account()
    return name === 'test' || (name === 'first' && this.hasHandler) ? 'second' : name
  }

  frame(): Step {
    const { random } = this
    const op = this.pick(KINDS)
    const value = random.chance(20) ? 1 : 0
    this.depth++
    const body = [...this.body(), ...this.ending()]
    this.depth--
    if (op === 'create' || op === 'create2') return { op, value, body }
    const to = random.chance(75) ? this.account() : this.pick(['test', 'first', 'second'] as const)
    const plenty = random.chance(10) ? ALL_GAS : 8_000_000 >> this.depth
    const gas = random.chance(4) ? this.pick([0, 3000, 30_000]) : plenty
    return { op, to, value, gas, selector: this.pick(SELECTORS), body }
  }

  body(most = 4): Step[] {
    const steps: Step[] = []
    for (let left = 1 + this.below(most); left > 0 && this.count++ < MAX_STEPS; left--) {
      const roll = this.below(100)
      if (roll < 28 && this.depth < MAX_DEPTH) steps.push(this.frame())
      else {
        const makers = roll < 48 ? PLAIN : TOPICS[this.pick(this.topics)]
        steps.push(...[this.pick<(typeof PLAIN)[number]>(makers)(this)].flat())
      }
    }
    return steps
  }

  /** A stage has steps of its own to spend. */
  stage(most: number): Step[] {
    this.count = MAX_STEPS - most * 3
    return this.body(most)
  }

  private ending(): Step[] {
    const roll = this.below(100)
    if (roll < 35) return [{ op: 'revert' }]
    if (roll < 38) return [{ op: 'invalid' }]
    return roll < 43 ? [{ op: 'selfdestruct', of: this.account() }] : []
  }
}

/** Reads all that a program may have done to its accounts. */
function readBack(accounts: readonly AccountName[]): Step[] {
  const cheat = (signature: string, ...args: (string | number)[]): Step => ({
    op: 'cheat',
    signature,
    args,
  })
  return [
    { op: 'context' },
    ...accounts.flatMap((of): Step[] => [
      { op: 'account', of },
      {
        op: 'call',
        to: of,
        value: 0,
        gas: 1_000_000,
        selector: SELECTORS[0],
        body: [
          { op: 'sload', key: 0 },
          { op: 'sstore', key: 1, value: 0 },
          { op: 'tload', key: 0 },
          { op: 'revert' },
        ],
      },
      cheat('getNonce(address)', of),
      cheat('load(address,bytes32)', of, 0),
      cheat('load(address,bytes32)', of, 1),
    ]),
  ]
}

/** The same seed always gives the same program. */
export function generate(seed: number, allowed = Object.keys(TOPICS) as Topic[]): Program {
  const random = new Random(seed)
  const favoured = FAVOURED.filter((topic) => allowed.includes(topic) && random.chance(20))
  const topics = [...favoured, ...random.sample(allowed, 2 + random.below(3))]
  if (topics.some((topic) => NEED_FORKS.includes(topic))) topics.push('forks')
  const hasHandler = random.chance(15)
  const author = new Author(random, topics, hasHandler)

  const stored: Step = { op: 'sstore', key: 1, value: 7 }
  const deploy = (): Step => ({ op: 'create', value: 9, body: [{ ...stored }] })
  const setUp = [deploy(), deploy(), ...(random.chance(50) ? author.stage(5) : [])]
  const flags = {
    seed,
    isolate: random.chance(30),
    startsOnFork: topics.includes('forks') && random.chance(15),
  }
  if (!hasHandler) {
    return { ...flags, stages: [setUp, [...author.stage(10), ...readBack(author.accounts)]] }
  }
  const calls = Array.from({ length: HANDLER_CALLS }, (): Step[] => [
    ...author.stage(4),
    ...(random.chance(40) ? [{ op: 'revert' } as const] : []),
  ])
  return { ...flags, stages: [setUp, author.stage(2), ...calls, readBack(author.accounts)] }
}
