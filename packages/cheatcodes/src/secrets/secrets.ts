import type { CheatSettings } from '../settings.ts'
import { mask } from './mask.ts'
import { RPC_URL, type Spelling, spellingsOf, spellingsOfVariable } from './spellings.ts'

/** A fuzz test can use a new key in every run, and only those of the last runs are shown. */
const MOST_RECENT = 1024

/** With their labels. Numbers are keys, which the fuzzer may have made up. */
type Seen = Map<string | bigint, string>

/** The secrets of one EVM: those in its environment, and those that its cheatcodes have handled. */
export class Secrets {
  private static readonly all = new WeakMap<CheatSettings, Secrets>()
  private readonly settings: CheatSettings
  private kept: Seen = new Map()
  private older: Seen = new Map()
  private recent: Seen = new Map()

  static of(settings: CheatSettings): Secrets {
    const secrets = Secrets.all.get(settings) ?? new Secrets(settings)
    Secrets.all.set(settings, secrets)
    return secrets
  }

  private constructor(settings: CheatSettings) {
    this.settings = settings
  }

  add(secret: string | bigint, label: string): void {
    this.recent.set(secret, label)
    if (this.recent.size >= MOST_RECENT) [this.older, this.recent] = [this.recent, new Map()]
  }

  /** Keeps what has been added since the last `forget`, in place of what was kept before. */
  keep(): void {
    this.kept = new Map([...this.older, ...this.recent])
  }

  forget(): void {
    this.older.clear()
    this.recent.clear()
  }

  /** A key that is in `inputs`, the hex of a counterexample, stays: it is needed to repeat the failure. */
  mask<Data>(data: Data, inputs = ''): Data {
    return mask(data, () => this.spellings(inputs))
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
      ...[...variables].flatMap(([name, value]) => spellingsOfVariable(name, value)),
      ...urls.flatMap((url) => spellingsOf(url, RPC_URL)),
      ...seen.flatMap(([secret, label]) => spellingsOf(secret, label)),
    ]
  }
}
