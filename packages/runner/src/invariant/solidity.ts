// A sequence as the body of a test in the same suite.

import { type AbiValue, decodeAbi } from '../../../cheatcodes/src/index.ts'
import type { Build } from '../../../compiler/src/index.ts'
import { type Address, checksumAddress, toAddress, toHex } from '../../../evm/src/index.ts'
import type { SequenceCall } from '../results.ts'
import type { Step } from './steps.ts'
import type { Target } from './targets.ts'

const PLAIN_STRING = /^[ !#-[\]-~]*$/

function hexLiteral(hex: string): string {
  return `hex"${hex.slice(2)}"`
}

/** Undefined for a type that has no literal, or whose name the test may not have imported. */
function literal(internalType: string, value: AbiValue): string | undefined {
  if (/^(u?int\d*|bool)$/.test(internalType)) return String(value)
  if (/^bytes\d*$/.test(internalType)) return hexLiteral(value as string)
  if (internalType === 'address') return checksumAddress(value as Address)
  if (internalType === 'address payable') return `payable(${checksumAddress(value as Address)})`
  return internalType === 'string' && PLAIN_STRING.test(value as string) ? `"${value}"` : undefined
}

function typedCall(
  build: Build,
  { address, contract, method }: Target,
  calldata: Uint8Array,
): string | undefined {
  const { abi } = build.details(contract)
  const { name, inputs } = method.abi
  const isOverloaded =
    abi.filter((item) => item.type === 'function' && item.name === name).length > 1
  const args = decodeAbi(method.inputs, calldata, 4).map((value, index) =>
    literal(inputs[index]?.internalType ?? '', value),
  )
  if (isOverloaded || args.includes(undefined)) return undefined
  const takesEther = abi.some(({ type }) => type === 'receive' || type === 'fallback')
  const at = takesEther ? `payable(${checksumAddress(address)})` : checksumAddress(address)
  return `${contract.name}(${at}).${name}(${args.join(', ')});`
}

/** A call that reverts without ending the sequence must not end the test either. */
export function toSolidity(
  build: Build,
  { action, input }: Step,
  call: Omit<SequenceCall, 'solidity'>,
  mayRevert: boolean,
): string[] {
  const [, sender, warp, roll] = input
  const from = checksumAddress(toAddress(sender))
  const calldata = action.calldata(input)
  const lines = [
    ...(warp > 0n ? [`vm.warp(vm.getBlockTimestamp() + ${warp});`] : []),
    ...(roll > 0n ? [`vm.roll(vm.getBlockNumber() + ${roll});`] : []),
    `vm.prank(${from}, ${from});`,
  ]
  const typed = mayRevert ? undefined : typedCall(build, action.target, calldata)
  if (typed) return [...lines, typed]
  const send = `${checksumAddress(call.target)}.call(${hexLiteral(toHex(calldata))})`
  const name = `${action.target.contract.name}.${action.target.method.abi.name}`
  return [
    `// ${name}(${call.args})`,
    ...lines,
    `{ (bool ok,) = ${send}; require(${mayRevert ? '!ok' : 'ok'}); }`,
  ]
}
