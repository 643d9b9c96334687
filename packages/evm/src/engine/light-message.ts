import { Message } from '@ethereumjs/evm'
import type { Address as StockAddress } from '@ethereumjs/util'

/**
 * An ethereumjs message that is not made by its constructor. That compares the value with a number,
 * fills in options that no call here has, and takes a tenth of a cheat call's time.
 */
class LightMessage {
  declare caller: StockAddress
  declare to: StockAddress | undefined
  declare _codeAddress: StockAddress | undefined
  declare value: bigint
  declare data: Uint8Array
  declare gasLimit: bigint
  declare depth: number
  declare isStatic: boolean
  declare delegatecall: boolean
  declare salt: Uint8Array | undefined
  declare code: Message['code']
  declare isCompiled: boolean
  declare gasRefund: bigint

  constructor(
    caller: StockAddress,
    to: StockAddress | undefined,
    value: bigint,
    data: Uint8Array,
    gasLimit: bigint,
    depth = 0,
  ) {
    this.caller = caller
    this.to = to
    this._codeAddress = undefined
    this.value = value
    this.data = data
    this.gasLimit = gasLimit
    this.depth = depth
    this.isStatic = false
    this.delegatecall = false
    this.salt = undefined
    this.code = undefined
    this.isCompiled = false
    this.gasRefund = 0n
  }
}

Object.setPrototypeOf(LightMessage.prototype, Message.prototype)

/** Makes the message of a CALL, or of a CREATE if it has no recipient. The value must not be negative. */
export const CallMessage = LightMessage as new (
  ...fields: ConstructorParameters<typeof LightMessage>
) => Message
