import { type Answer, fromHex, type Log, NO_BYTES, toHex } from '#evm'
import { isPlainCall, selectorOf } from '../../abi/decode.ts'
import { encodeAbi } from '../../abi/encode.ts'
import { CONSOLE_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type Family } from '../../define.ts'
import { findConsoleEntry, formatConsoleCall } from '../../format/console.ts'
import { fieldsOf, tryDecode, UNDECODABLE } from '../../format/decoding.ts'
import { textLog } from '../../format/logs.ts'
import { Secrets } from '../../secrets/secrets.ts'
import { formatSelector } from '../../table.ts'

export interface TestLogs {
  /** Off until a runner switches it on. */
  isCollecting: boolean
  /** Whether it collects only what is printed. */
  skipsEvents?: boolean
  logs: Log[]
  /** The last `vm.assert*` that failed. It is frozen, so that it keeps its identity in copies. */
  failedAssertion?: { readonly message: string }
}

const ERROR_SELECTOR = fromHex('0x08c379a0')
const ANSWERED: Answer = { status: 'success', output: NO_BYTES }

function refusal(message: string): Answer {
  return { status: 'revert', output: encodeAbi(fieldsOf('string'), [message], ERROR_SELECTOR) }
}

/** Adds a line to the test's output, as `console.log` does. */
export function printLine(state: TestLogs, text: string): void {
  if (state.isCollecting) state.logs.push(Object.freeze(textLog(text)))
}

/** Collects every log, those of reverted frames too, and `console.log` as `log(string)` events. */
export const testLogs: Family<TestLogs> = defineCheatcodes({
  name: 'testLogs',
  address: CONSOLE_ADDRESS,
  state: (): TestLogs => ({ isCollecting: false, logs: [] }),
  isActive: (state) => state.isCollecting && !state.skipsEvents,
  log({ state }, log) {
    state.logs.push(Object.freeze(log))
  },
  fallback(context) {
    const { call } = context
    const selector = selectorOf(call.data)
    if (selector === undefined) {
      const data = toHex(call.data).slice(2)
      return refusal(`type check failed for "ConsoleCalls" with data: ${data}`)
    }
    const entry = findConsoleEntry(selector)
    if (!entry) return refusal(`unknown selector \`${formatSelector(selector)}\` for ConsoleCalls`)
    const { isCollecting } = context.peekAt(testLogs)
    if (!isCollecting && isPlainCall(entry.inputs, call.data)) return ANSWERED
    const values = tryDecode(entry.inputs, call.data, 4)
    if (!values) return refusal(UNDECODABLE)
    if (isCollecting) {
      const secrets = Secrets.of(context.settings)
      const lines = formatConsoleCall(entry, values, (value) => secrets.labelOf(value))
      for (const line of lines) printLine(context.state, line)
    }
    return ANSWERED
  },
})
