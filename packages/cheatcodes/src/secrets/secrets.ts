import type { CheatSettings } from '../settings.ts'
import { mask } from './mask.ts'
import { ShortSecret } from './short.ts'
import {
  RPC_URL,
  type Spelling,
  shortSecretsIn,
  shortSecretsOfVariable,
  spellingsOf,
  spellingsOfVariable,
  VARIABLE,
} from './spellings.ts'

/** A fuzz test can use a new key in every run, and only those of the last runs are shown. */
const MOST_RECENT = 1024
const MOST_SHORT = 64

/** With their labels. Numbers are keys, which the fuzzer may have made up. */
type Seen = Map<string | bigint, string>

/** The secrets of one EVM: those in its environment, and those that its cheatcodes have handled. */
export class Secrets {
  private static readonly all = new WeakMap<CheatSettings, Secrets>()
  private readonly settings: CheatSettings
  private kept: Seen = new Map()
  private older: Seen = new Map()
  private recent: Seen = new Map()
  private readonly variables = new Map<string, { value: string; spellings: Spelling[] }>()
  private keptShort = new Map<string, ShortSecret>()
  private recentShort = new Map<string, ShortSecret>()

  static of(settings: CheatSettings): Secrets {
    const secrets = Secrets.all.get(settings) ?? new Secrets(settings)
    Secrets.all.set(settings, secrets)
    return secrets
  }

  private constructor(settings: CheatSettings) {
    this.settings = settings
  }

  add(secret: string | bigint, label: string): void {
    if (typeof secret === 'string' && !this.recent.has(secret))
      this.addShort(shortSecretsIn(secret, label))
    this.recent.set(secret, label)
    if (this.recent.size >= MOST_RECENT) [this.older, this.recent] = [this.recent, new Map()]
  }

  noteVariable(name: string, value: string): void {
    this.addShort(shortSecretsOfVariable(name, value).map((text) => [text, VARIABLE]))
  }

  /** What stands for a value that is a short secret as a whole. */
  labelOf(value: unknown): string | undefined {
    return this.short.find((secret) => secret.is(value))?.label
  }

  /** Keeps what has been added since the last `forget`, in place of what was kept before. */
  keep(): void {
    this.kept = new Map([...this.older, ...this.recent])
    this.keptShort = new Map(this.recentShort)
  }

  forget(): void {
    this.older.clear()
    this.recent.clear()
    this.recentShort.clear()
  }

  /** A key that is in `inputs`, the hex of a counterexample, stays: it is needed to repeat the failure. */
  mask<Data>(data: Data, inputs = ''): Data {
    return mask(data, () => this.spellings(inputs), this.short)
  }

  /** Longest first, since one may be a part of another. */
  private get short(): ShortSecret[] {
    return [...this.keptShort.values(), ...this.recentShort.values()].sort(
      (left, right) => right.text.length - left.text.length,
    )
  }

  private addShort(spellings: Spelling[]): void {
    for (const spelling of spellings) {
      const [text] = spelling
      if (this.recentShort.has(text)) continue
      const [oldest = ''] = this.recentShort.keys()
      if (this.recentShort.size >= MOST_SHORT) this.recentShort.delete(oldest)
      this.recentShort.set(text, new ShortSecret(spelling, this.settings.sourcePhrases))
    }
  }

  /** Every result is masked, and the environment seldom changes. */
  private spellingsOfVariable(name: string, value: string): Spelling[] {
    const known = this.variables.get(name)
    if (known?.value === value) return known.spellings
    const spellings = spellingsOfVariable(name, value)
    this.variables.set(name, { value, spellings })
    return spellings
  }

  private spellings(inputs: string): Spelling[] {
    const { environmentVariables: variables, rpcEndpoints } = this.settings
    const urls = [...rpcEndpoints.values()].map((url) =>
      url.replace(/\$\{\s*(.*?)\s*\}/g, (_, name) => variables.get(name) ?? ''),
    )
    const seen = [...this.kept, ...this.older, ...this.recent].filter(
      ([secret]) => typeof secret === 'string' || !inputs.includes(secret.toString(16)),
    )
    return [
      ...[...variables].flatMap(([name, value]) => this.spellingsOfVariable(name, value)),
      ...urls.flatMap((url) => spellingsOf(url, RPC_URL)),
      ...seen.flatMap(([secret, label]) => spellingsOf(secret, label)),
    ]
  }
}
