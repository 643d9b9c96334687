import { dropExpectations } from '#cheatcodes'
import {
  type Address,
  type Hex,
  type Inspector,
  Opcode,
  type TransactionResult,
  toAddress,
  toWordHex,
} from '#evm'
import { FIRST_ACCOUNT } from '../accounts.ts'
import type { LocalNode } from '../local-node.ts'
import type { Request } from '../transaction.ts'

type AccessList = NonNullable<Request['accessList']>

/** Those that name an account on top of the stack. */
const ACCOUNT_OPCODES = new Set<number>([
  Opcode.Balance,
  Opcode.ExtCodeSize,
  Opcode.ExtCodeCopy,
  Opcode.ExtCodeHash,
  Opcode.SelfDestruct,
])

/** Lists what a call uses, and runs it again with that list. Neither run uses up a cheatcode. */
export async function createAccessList(
  { chain, executor, trials }: LocalNode,
  request: Request,
): Promise<{ accessList: AccessList; result: TransactionResult }> {
  const slots = new Map<Address, Set<Hex>>()
  const note = (address: Address): Set<Hex> =>
    slots.get(address) ?? (slots.set(address, new Set()).get(address) as Set<Hex>)
  // They are warm anyway, so only their slots are worth listing.
  const warm = new Set([request.from ?? FIRST_ACCOUNT])
  const noteCold = (address: Address): undefined => {
    if (!warm.has(address) && !chain.isPrecompile(address)) note(address)
  }
  const inspector: Inspector = {
    enter({ depth, target, codeAddress, isCreation, isCheat }) {
      if (depth === 0) warm.add(target)
      return isCreation || isCheat ? undefined : noteCold(codeAddress)
    },
    storage: ({ address, slot }) => void note(address).add(toWordHex(slot)),
    step: (frame) =>
      ACCOUNT_OPCODES.has(frame.opcode) && frame.stackSize > 0
        ? noteCold(toAddress(frame.peek(0)))
        : undefined,
  }
  for (const { address, storageKeys } of request.accessList ?? []) {
    const listed = note(address)
    for (const key of storageKeys) listed.add(key)
  }
  const run = (fields: Request): Promise<TransactionResult> =>
    executor.undoing(() => {
      dropExpectations(executor.dispatcher)
      return trials.call(fields, 'trial')
    })
  const watching = chain.inspectors.watch(inspector)
  await run(request).finally(watching.remove)
  const accessList = [...slots].map(([address, keys]) => ({
    address,
    storageKeys: [...keys].sort(),
  }))
  return { accessList, result: await run({ ...request, accessList }) }
}
