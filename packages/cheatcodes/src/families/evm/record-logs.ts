import { checksumAddress, type Log, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { append, itemsOf, type Trail } from '../../state/trail.ts'

interface State {
  /** Undefined until recording starts. */
  logs: Trail<Log> | undefined
}

/** As in forge, taking the logs also starts a recording if there was none. */
function takeLogs(state: State): Log[] {
  const logs = itemsOf(state.logs ?? null)
  state.logs = null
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
        state.logs = null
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
    if (state.logs !== undefined) state.logs = append(state.logs, log)
  },
})
