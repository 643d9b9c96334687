import { type Address, andThen, fromHex, type Hex, type MaybePromise } from '#evm'
import { callCostAt } from '../addresses.ts'
import { CheatError } from '../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../define.ts'
import { pranks } from './evm/prank.ts'

function measureGas(
  { evm, world, call, stateOf }: CheatContext<undefined>,
  target: Address,
  data: Hex,
  value: bigint,
): MaybePromise<bigint> {
  // After a DELEGATECALL, `call.caller` is whoever called the calling contract.
  const contract = call.kind === 'delegatecall' ? call.target : call.caller
  // The call is measured as it would be made here. Measuring does not use the prank up.
  const pending = stateOf(pranks)[call.depth]
  const prank = pending?.prankster === contract ? pending : undefined
  const caller = prank?.sender ?? contract
  const balance = value > 0n ? world.balance(caller) : 0n
  if (balance < value) {
    throw new CheatError(`the caller holds ${balance} wei, too little to send ${value}`)
  }
  const gasLimit = call.gasLimit - callCostAt(call.codeAddress)
  return evm.sandbox(() => {
    // A real CALL warms its target before it runs, and the caller pays for that.
    world.warm(target)
    if (prank?.origin) world.transaction.origin = prank.origin
    const request = { caller, target, data: fromHex(data), value, gasLimit, depth: call.depth + 1 }
    return andThen(evm.call(request), ({ status, gasUsed }) =>
      status === 'halt' ? gasLimit : gasUsed,
    )
  })
}

export const cheats = defineCheatcodes({
  name: 'cheats',
  cheats: (cheat) => [
    cheat(
      'measureGas(address target, bytes data) returns (uint256 gasUsed)',
      'Measures the execution gas of a call from this contract, before refunds, and undoes the call.',
      (context, [target, data]) => measureGas(context, target, data, 0n),
    ),
    cheat(
      'measureGas(address target, bytes data, uint256 value) payable returns (uint256 gasUsed)',
      'Measures a call that sends `value` from this contract, and undoes it.',
      (context, [target, data, value]) => measureGas(context, target, data, value),
    ),
    cheat(
      'deal(address account, uint256 balance)',
      'Sets a balance. Unlike `vm.deal`, it is undone when the calling frame reverts.',
      ({ world }, [account, balance]) => world.setBalance(account, balance),
    ),
    cheat(
      'balanceOf(address account) view returns (uint256 balance)',
      'Reads a balance without warming the account.',
      ({ world }, [account]) => world.balance(account),
    ),
  ],
})
