import { CONSOLE_ADDRESS, encodeBareText, VM_ADDRESS } from '#cheatcodes'
import type { Contract } from '#compiler'
import {
  type Address,
  type Call,
  type Chain,
  checksumAddress,
  type Frame,
  type Inspector,
  NO_DEPTH,
  Opcode,
  type Subscription,
  toAddress,
} from '#evm'
import { kindOf } from '../selection/discovery.ts'

interface Sighting {
  readonly address: Address
  /** That of the frame which called the account, or asked for the size of its code. */
  readonly depth: number
  readonly borrowsCode?: boolean
}

function hasComment({ inlineConfig = [] }: Contract, testName?: string): boolean {
  return inlineConfig.some(({ functionName }) => functionName === testName)
}

function describe({ address, borrowsCode }: Sighting): string {
  const subject = `call to non-contract address ${checksumAddress(address)}`
  // The spelling is forge's.
  return borrowsCode ? `delegate${subject} (usually an unliked library)` : subject
}

/**
 * Gives a reason to the empty revert that follows a call to an account with no code, as forge does
 * while it traces. Contracts get that data too, so it changes gas and can change a verdict.
 */
export class NonContractCalls implements Inspector {
  readonly stepsOn = [Opcode.ExtCodeSize, Opcode.Revert]
  private readonly chain: Chain
  private readonly isTracing: boolean
  private readonly subscription: Subscription
  private followsTracedSetUp = false
  private called: Sighting | undefined = undefined
  private measured: Sighting | undefined = undefined

  constructor(chain: Chain, isTracing: boolean) {
    this.chain = chain
    this.isTracing = isTracing
    // It sees a call before a mock does, and stays on in replays.
    this.subscription = chain.inspectors.watch(this, 'nonContractCalls', true)
    this.subscription.watchDownTo(NO_DEPTH)
    this.subscription.spareContracts(true)
    this.subscription.setActive(isTracing)
  }

  /** forge traces the `setUp` of invariants, and goes on explaining until it applies a `forge-config:` comment. */
  startSuite(contract: Contract): void {
    this.followsTracedSetUp =
      !hasComment(contract) &&
      Object.keys(contract.selectors).some((signature) => kindOf(signature) === 'invariant')
    this.subscription.setActive(this.isTracing || this.followsTracedSetUp)
  }

  startTest(contract: Contract, name: string): void {
    const isOn = this.isTracing || (this.followsTracedSetUp && !hasComment(contract, name))
    this.subscription.setActive(isOn)
  }

  begin(): void {
    this.called = undefined
    this.measure(undefined)
  }

  enter(call: Call): undefined {
    if (call.depth === 0 || call.isCheat || call.isCreation || call.data.length === 0) return
    const { codeAddress: address, kind } = call
    if (this.hasCode(address) || this.chain.isPrecompile(address)) return
    const borrowsCode = kind === 'delegatecall' || kind === 'callcode'
    this.called = { address, depth: call.depth - 1, borrowsCode }
  }

  step(frame: Frame): Uint8Array | undefined {
    if (frame.opcode === Opcode.Revert) return this.explainRevert(frame)
    if (frame.stackSize === 0) return undefined
    const address = toAddress(frame.peek(0))
    if (address === VM_ADDRESS || address === CONSOLE_ADDRESS) return undefined
    if (this.chain.isPrecompile(address)) return undefined
    this.measure(this.hasCode(address) ? undefined : { address, depth: frame.depth })
    return undefined
  }

  private explainRevert(frame: Frame): Uint8Array | undefined {
    const sighting = this.called ?? this.measured
    if (!sighting || frame.stackSize < 2 || frame.peek(1) !== 0n) return undefined
    if (sighting.depth === frame.depth) return encodeBareText(describe(sighting))
    if (this.called) this.called = undefined
    else this.measure(undefined)
    return undefined
  }

  /** Measuring a contract matters only while there is something for it to cancel. */
  private measure(sighting: Sighting | undefined): void {
    if (sighting === this.measured) return
    this.measured = sighting
    this.subscription.spareContracts(!sighting)
  }

  private hasCode(address: Address): boolean {
    return this.chain.world.code(address).length > 0
  }
}
