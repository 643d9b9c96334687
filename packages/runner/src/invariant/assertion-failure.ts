import { parseAbiFields, selectorOf, tryDecode, VM_ADDRESS } from '../../../cheatcodes/src/index.ts'
import { type Address, type TransactionResult, toBigInt } from '../../../evm/src/index.ts'

const PANIC = 0x4e487b71
const ERROR = 0x08c379a0
const CHEATCODE_ERROR = 0xeeaa9e6f
const ASSERT_PANIC_CODE = 1n
const MESSAGE = parseAbiFields([{ type: 'string' }])
const PREFIX = 'assertion failed'

/** Whether forge takes a call's failure for a failed assertion, rather than for a mere revert. */
export function isAssertionFailure(
  { output, reason }: TransactionResult,
  firstReverter: Address | undefined,
): boolean {
  const message = (): string => String(tryDecode(MESSAGE, output, 4)?.[0] ?? '')
  switch (selectorOf(output)) {
    case PANIC:
      return toBigInt(output.subarray(4, 36)) === ASSERT_PANIC_CODE
    case ERROR:
      return message().includes(PREFIX)
    case CHEATCODE_ERROR:
      return firstReverter === VM_ADDRESS && message().startsWith(PREFIX)
    default:
      return reason === 'InvalidFEOpcode'
  }
}
