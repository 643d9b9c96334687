import type { EVM, EVMResult, Message } from '@ethereumjs/evm'

const CHANGES = [
  'on',
  'addListener',
  'once',
  'off',
  'removeListener',
  'removeAllListeners',
] as const

interface Survey {
  readonly hasOutsider: boolean
  /** Set if it is the event's only listener, and one of ours. */
  readonly onBefore: ((message: Message) => void) | undefined
  readonly onAfter: ((result: EVMResult) => void) | undefined
}

/** Those who listen to an EVM's messages. Asking its emitter about each message is slow. */
export class Listeners {
  private readonly events: EVM['events']
  private readonly ours = new Set<unknown>()
  /** Undefined once listeners have come or gone. */
  private survey: Survey | undefined

  constructor(events: EVM['events']) {
    this.events = events
    // The emitter tells nobody of such changes.
    for (const name of CHANGES) {
      const change = events[name]
      events[name] = (...args: unknown[]) => {
        this.survey = undefined
        return Reflect.apply(change, events, args)
      }
    }
  }

  /** Whether there is one that is to hear every message. */
  get hasOutsider(): boolean {
    return (this.survey ?? this.takeSurvey()).hasOutsider
  }

  /** Says that a listener can do without plain calls. */
  spare(listener: unknown): void {
    this.ours.add(listener)
  }

  emitBefore(message: Message): void {
    const { onBefore } = this.survey ?? this.takeSurvey()
    if (onBefore) onBefore(message)
    else this.events.emit('beforeMessage', message)
  }

  emitAfter(result: EVMResult): void {
    const { onAfter } = this.survey ?? this.takeSurvey()
    if (onAfter) onAfter(result)
    else this.events.emit('afterMessage', result)
  }

  private takeSurvey(): Survey {
    const before = this.events.listeners('beforeMessage')
    const after = this.events.listeners('afterMessage')
    const hasOutsider = [...before, ...after].some((listener) => !this.ours.has(listener))
    const onlyOf = <Listener>(all: Listener[]): Listener | undefined =>
      hasOutsider || all.length > 1 ? undefined : all[0]
    this.survey = { hasOutsider, onBefore: onlyOf(before), onAfter: onlyOf(after) }
    return this.survey
  }
}
