import type { Secrets } from '#cheatcodes'
import { type Call, type Inspector, type Outcome, toHex } from '#evm'

/** Enough for any test that a person could follow, and a bound on memory for the others. */
const MAX_EVENTS = 200_000
const SHOWN_BYTES = 68

/** The first call at which two runs of a test part ways. */
export interface Divergence {
  /** How many calls had started before it, those of the deployment and `setUp` included. */
  index: number
  /** What happened on each side. */
  sides: [string, string]
}

interface CallEvent {
  index: number
  call: Pick<Call, 'kind' | 'caller' | 'target' | 'value' | 'data'>
  outcome?: Outcome
}

function describe({ call, outcome }: CallEvent, maxBytes: number, secrets?: Secrets): string {
  const hex = (bytes: Uint8Array): string => {
    // A secret that had been cut could not be recognised.
    const raw = { data: toHex(bytes) }
    const { data } = secrets?.mask(raw) ?? raw
    return bytes.length > maxBytes ? `${data.slice(0, 2 + 2 * maxBytes)}…` : data
  }
  const value = call.value > 0n ? ` with ${call.value} wei` : ''
  const start = `${call.kind} from ${call.caller} to ${call.target}${value}, data ${hex(call.data)}`
  if (!outcome) return start
  return `${start}: ${outcome.status}, output ${hex(outcome.output)}, ${outcome.gasUsed} gas`
}

/** Notes the start and the end of each call. */
export class CallRecorder implements Inspector {
  readonly events: CallEvent[] = []
  readonly secrets: Secrets
  private readonly open: CallEvent[] = []
  private started = 0

  constructor(secrets: Secrets) {
    this.secrets = secrets
  }

  enter({ kind, caller, target, value, data }: Call): undefined {
    const event = { index: this.started++, call: { kind, caller, target, value, data } }
    this.open.push(event)
    this.keep(event)
  }

  exit(_: Call, outcome: Outcome): undefined {
    const event = this.open.pop()
    if (event) this.keep({ ...event, outcome })
  }

  private keep(event: CallEvent): void {
    if (this.events.length < MAX_EVENTS) this.events.push(event)
  }
}

export function findDivergence(left: CallRecorder, right: CallRecorder): Divergence | undefined {
  for (let place = 0; ; place++) {
    const events = [left.events[place], right.events[place]]
    const known = events[0] ?? events[1]
    if (!known) return undefined
    const texts = (maxBytes: number, secrets: Secrets[] = []): Divergence['sides'] =>
      events.map((event, side) =>
        event ? describe(event, maxBytes, secrets[side]) : 'no further call',
      ) as [string, string]
    const [one, other] = texts(Number.POSITIVE_INFINITY)
    if (one === other) continue
    const secrets = [left.secrets, right.secrets]
    const [whole, short] = [texts(Number.POSITIVE_INFINITY, secrets), texts(SHOWN_BYTES, secrets)]
    return { index: known.index, sides: short[0] === short[1] ? whole : short }
  }
}
