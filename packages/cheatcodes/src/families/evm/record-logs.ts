import { checksumAddress, type Log, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { Trail } from '../../state/trail.ts'

interface State {
  /** Undefined until recording starts. */
  logs: Trail<Log> | undefined
}

/** As in forge, taking the logs also starts a recording if there was none. */
function takeLogs(state: State): Log[] {
  const logs = state.logs?.toArray() ?? []
  state.logs = new Trail()
  return logs
}

export const recordLogs = defineCheatcodes({
  name: 'recordLogs',
  address: VM_ADDRESS,
  types: ['struct Log { bytes32[] topics; bytes data; address emitter; }'],
  state: (): State => ({ logs: undefined }),
  cheats: (cheat) => [
    cheat(
      'recordLogs()',
      'Starts recording logs, those of reverted calls included.',
      ({ state }) => {
        state.logs = new Trail()
      },
    ),
    cheat(
      'getRecordedLogs() view returns (Log[] logs)',
      'Takes the logs that were recorded since the last time.',
      ({ state }) =>
        takeLogs(state).map(({ topics, data, address }) => ({ topics, data, emitter: address })),
    ),
    cheat(
      'getRecordedLogsJson() view returns (string logsJson)',
      'Takes the recorded logs, as JSON.',
      ({ state }) =>
        JSON.stringify(
          takeLogs(state).map(({ topics, data, address }) => ({
            topics: topics.map(toHex),
            data: toHex(data),
            emitter: checksumAddress(address),
          })),
        ),
    ),
  ],
  isActive: (state) => state.logs !== undefined,
  log({ state }, log) {
    state.logs?.push(log)
  },
})
