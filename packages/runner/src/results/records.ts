import { type Dispatcher, decodeLog, labels, testLogs } from '#cheatcodes'
import { type Log, toHex } from '#evm'
import type { TestLog, Verdict } from './results.ts'

function toTestLog(log: Log): TestLog {
  const { address, topics, data } = log
  return { address, topics: topics.map(toHex), data: toHex(data), text: decodeLog(log) }
}

/** What the cheatcodes have noted since the suite was deployed. */
export function recordsOf(cheats: Dispatcher): Pick<Verdict, 'logs' | 'labels'> {
  return {
    logs: cheats.stateOf(testLogs).logs.map(toTestLog),
    labels: new Map([...cheats.settings.labels, ...cheats.stateOf(labels)]),
  }
}

/** Gathers the logs of many runs, which each rollback would otherwise drop. */
export class LogOfRuns {
  readonly logs: TestLog[]
  private readonly cheats: Dispatcher
  private readonly countAtStart: number

  /** Make it in the state that the runs start from. */
  constructor(cheats: Dispatcher) {
    this.cheats = cheats
    this.logs = cheats.stateOf(testLogs).logs.map(toTestLog)
    this.countAtStart = this.logs.length
  }

  keepRun(): void {
    for (const log of this.cheats.stateOf(testLogs).logs.slice(this.countAtStart)) {
      this.logs.push(toTestLog(log))
    }
  }
}
