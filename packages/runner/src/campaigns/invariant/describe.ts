// A sequence for reporters, and as the body of a test in the same suite.

import { type AbiValue, decodeAbi } from '#cheatcodes'
import type { Build } from '#compiler'
import { type Address, checksumAddress, toAddress, toHex } from '#evm'
import type { PlayedStep, Target } from '#fuzz'
import { describeCounterexample } from '../../results/counterexample.ts'
import type { CallSequence } from '../../results/results.ts'
import type { Breach } from './player.ts'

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
  options: string,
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
  return `${contract.name}(${at}).${name}${options}(${args.join(', ')});`
}

/** A call that reverts without ending the sequence must not end the test either. */
function toSolidity(build: Build, step: PlayedStep, args: string, isTolerated: boolean): string[] {
  const [, sender, warp, roll] = step.input
  const { target } = step.action
  const from = checksumAddress(toAddress(sender))
  const calldata = step.action.calldata(step.input[0])
  const { value = 0n, isMinted = false } = step.payment ?? {}
  const options = value > 0n ? `{value: ${value}}` : ''
  const lines = [
    ...step.reentries.map((call) => `// During the next call, a callee calls ${call}`),
    ...(warp > 0n ? [`vm.warp(vm.getBlockTimestamp() + ${warp});`] : []),
    ...(roll > 0n ? [`vm.roll(vm.getBlockNumber() + ${roll});`] : []),
    ...(isMinted ? [`vm.deal(${from}, ${from}.balance + ${value});`] : []),
    `vm.prank(${from}, ${from});`,
  ]
  const typed = isTolerated ? undefined : typedCall(build, target, calldata, options)
  if (typed) return [...lines, typed]
  const send = `${checksumAddress(target.address)}.call${options}(${hexLiteral(toHex(calldata))})`
  return [
    `// ${target.contract.name}.${target.method.abi.name}(${args})`,
    ...lines,
    `{ (bool ok,) = ${send}; require(${isTolerated ? '!ok' : 'ok'}); }`,
    ...(isMinted && isTolerated ? [`vm.deal(${from}, ${from}.balance - ${value});`] : []),
  ]
}

export function describeSequence(
  build: Build,
  steps: readonly PlayedStep[],
  originalLength: number,
  breach?: Breach,
): CallSequence {
  const failedStep = breach && !breach.failedIn ? steps.at(-1) : undefined
  const calls = steps.map((step) => {
    const { contract, address, method } = step.action.target
    const [args, sender, warp, roll] = step.input
    const call = describeCounterexample(method.inputs, step.action.calldata(args))
    return {
      ...call,
      sender: toAddress(sender),
      target: address,
      contract: contract.id,
      signature: method.signature,
      warp,
      roll,
      value: step.payment?.value ?? 0n,
      hasReverted: step.hasReverted,
      solidity: toSolidity(build, step, call.args, step.hasReverted && step !== failedStep),
    }
  })
  return { originalLength, calls, failedIn: breach?.failedIn }
}
