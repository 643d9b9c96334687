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

function describe({ call, outcome }: CallEvent, maxBytes: number): string {
  const hex = (bytes: Uint8Array): string =>
    toHex(bytes.subarray(0, maxBytes)) + (bytes.length > maxBytes ? '…' : '')
  const value = call.value > 0n ? ` with ${call.value} wei` : ''
  const start = `${call.kind} from ${call.caller} to ${call.target}${value}, data ${hex(call.data)}`
  if (!outcome) return start
  return `${start}: ${outcome.status}, output ${hex(outcome.output)}, ${outcome.gasUsed} gas`
}

/** Notes the start and the end of each call. */
export class CallRecorder implements Inspector {
  readonly events: CallEvent[] = []
  private readonly open: CallEvent[] = []
  private started = 0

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
    const texts = (maxBytes: number): Divergence['sides'] =>
      events.map((event) => (event ? describe(event, maxBytes) : 'no further call')) as [
        string,
        string,
      ]
    const whole = texts(Number.POSITIVE_INFINITY)
    if (whole[0] === whole[1]) continue
    const short = texts(SHOWN_BYTES)
    return { index: known.index, sides: short[0] === short[1] ? whole : short }
  }
}
