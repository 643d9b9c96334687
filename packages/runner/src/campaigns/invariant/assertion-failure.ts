import { parseAbiFields, selectorOf, tryDecode } from '#cheatcodes'
import { type TransactionResult, toBigInt } from '#evm'

const PANIC = 0x4e487b71
const ERROR = 0x08c379a0
const CHEATCODE_ERROR = 0xeeaa9e6f
const ASSERT_PANIC_CODE = 1n
const MESSAGE = parseAbiFields([{ type: 'string' }])
const PREFIX = 'assertion failed'
const UNEXPECTED = ['next call did not revert as expected', 'log emitted but expected 0 times']

/**
 * Whether a call's failure is a failed assertion, rather than a mere revert. `asserted` is the
 * message of the last `vm.assert*` that failed in it. forge misses one with a message of its own,
 * a call that succeeds in spite of `expectRevert`, and an event that was not to come.
 */
export function isAssertionFailure(
  { output, reason }: TransactionResult,
  asserted: string | undefined,
): boolean {
  const message = (): string => String(tryDecode(MESSAGE, output, 4)?.[0] ?? '')
  switch (selectorOf(output)) {
    case PANIC:
      return toBigInt(output.subarray(4, 36)) === ASSERT_PANIC_CODE
    case ERROR:
      return message().includes(PREFIX)
    case CHEATCODE_ERROR:
      return [asserted, ...UNEXPECTED].includes(message())
    default:
      return reason === 'InvalidFEOpcode'
  }
}
