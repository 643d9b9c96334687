import type { Address } from './bytes.ts'
import type { MaybePromise } from './maybe-promise.ts'

export type CallKind = 'call' | 'staticcall' | 'delegatecall' | 'callcode' | 'create' | 'create2'

/** A call or creation that is about to run. An `enter` hook may change the writable fields. */
export interface Call {
  readonly kind: CallKind
  /** 0 for a transaction's own call, 1 for the calls that its target makes, and so on. */
  readonly depth: number
  /** Whether the call goes to a cheat address or to the console. */
  readonly isCheat: boolean
  readonly isCreation: boolean
  /** @internal Whether it is a creation that a cheat call makes in its caller's place. */
  readonly isLinked?: boolean
  /** @internal Makes a delegation at `codeAddress` run as code, which halts. */
  ignoresDelegation?: boolean
  /** Whether state changes are forbidden, by this call or by one further out. */
  readonly isStatic: boolean
  /** The `msg.sender` of the new frame. */
  caller: Address
  /** The `address(this)` of the new frame. For a creation, the address that it will get. */
  target: Address
  /** Whose code runs. */
  codeAddress: Address
  /** The `msg.value` of the new frame. A delegatecall inherits it and moves nothing. */
  readonly value: bigint
  /** Calldata, or the init code of a creation. */
  readonly data: Uint8Array
  gasLimit: bigint
  readonly salt: bigint | undefined
  /** What a creation will run: its `data`, until that is replaced. */
  readonly initCode: Uint8Array
  /** Makes a creation run other init code, at the address that it would have had. */
  replaceInitCode(code: Uint8Array): void
}

/** Why a frame failed without returning data, under the names that forge prints. */
export type FailureReason =
  | 'CallNotAllowedInsideStatic'
  | 'CallTooDeep'
  | 'CreateCollision'
  | 'CreateContractSizeLimit'
  | 'CreateContractStartingWithEF'
  | 'CreateInitCodeSizeLimit'
  | 'InvalidFEOpcode'
  | 'InvalidJump'
  | 'InvalidOperandOOG'
  | 'MemoryLimitOOG'
  | 'MemoryOOG'
  | 'NonceOverflow'
  | 'NotActivated'
  | 'OpcodeNotFound'
  | 'OutOfFunds'
  | 'OutOfGas'
  | 'OutOfOffset'
  | 'OverflowPayment'
  | 'PrecompileError'
  | 'PrecompileOOG'
  | 'ReentrancySentryOOG'
  | 'StackOverflow'
  | 'StackUnderflow'
  | 'StateChangeDuringStaticCall'

/** How a call ended. Its state changes are already kept or undone. */
export interface Outcome {
  /** A revert gives unused gas back and a halt does not. Lack of funds or depth is a revert. */
  readonly status: 'success' | 'revert' | 'halt'
  /** Set for a halt, and for a revert that no REVERT instruction caused. */
  readonly reason: FailureReason | undefined
  /** Return or revert data. After a successful creation, the deployed code. */
  readonly output: Uint8Array
  /** @internal The code of a creation that has halted because it could not deploy it. */
  readonly refusedCode?: Uint8Array
  /** @internal Whether a hook or a precompile has taken the place of the callee's code. */
  readonly isAnswered?: boolean
  /** Gas spent until the frame ended. After a halt the caller loses the rest too. */
  readonly gasUsed: bigint
  /** The refund that this frame and its calls earned or took back. Only success keeps it. */
  readonly gasRefund: bigint
  /** The address of a creation whose init code ran, whether or not it succeeded. */
  readonly createdAddress: Address | undefined
  /** The name of the inspector whose `exit` hook last replaced this outcome. */
  readonly replacedBy: string | undefined
  /** Whether an answer has marked it so. */
  readonly isFinal: boolean
}

/** The gas figures of a call that has ended. */
export interface CallGas extends Pick<Outcome, 'gasUsed' | 'gasRefund'> {
  readonly gasLimit: bigint
}

/** A result that a hook puts in place of the real one. */
export interface Answer {
  status: 'success' | 'revert'
  output: Uint8Array
  /** Defaults to nothing from `enter`, and to what the call spent from `exit`. */
  gasUsed?: bigint
  /** Defaults to nothing from `enter`, and to what the call earned from `exit`. */
  gasRefund?: bigint
  /** What a creation that is answered with success leaves on its creator's stack. */
  createdAddress?: Address
  /** From `exit`: keeps the call from `lastCallGas`, recordings and the checks of other expectations. */
  isFinal?: boolean
}

/** An answer that is worked out in place of the call's code, after its value has moved. */
export type DeferredAnswer = () => MaybePromise<Answer>

export interface Log {
  readonly address: Address
  readonly topics: readonly Uint8Array[]
  readonly data: Uint8Array
}

/** An SLOAD or SSTORE that is about to run. A hook that writes the slot changes what is read. */
export interface StorageAccess {
  readonly address: Address
  readonly slot: bigint
  /** What the slot holds now. */
  readonly value: bigint
  /** What an SSTORE will write. Undefined for an SLOAD. */
  readonly newValue: bigint | undefined
}

/** A live view of a running frame. Copy what you keep: the view moves on with execution. */
export interface Frame {
  /** The depth of the call that made this frame. The calls that it makes are one deeper. */
  readonly depth: number
  readonly address: Address
  readonly codeAddress: Address
  readonly code: Uint8Array
  /** In a `step` hook, the position of the instruction that is about to run. */
  readonly programCounter: number
  readonly opcode: number
  readonly gasLimit: bigint
  /** Leaves out the gas that a call in progress has been given. */
  gasLeft: bigint
  /** The refund that this frame and its finished calls have earned. */
  gasRefund: bigint
  /** @internal The bytes that its call in progress has set aside for the output. */
  readonly outputSize: number
  readonly stackSize: number
  /** The word `depth` places below the top of the stack. */
  peek(depth: number): bigint
  readonly memory: Uint8Array
  /** @internal Before a KECCAK256 of two words, as for the slot of a mapping's entry: its result. */
  readonly pairHash: bigint | undefined
}

/** What a user's hook, handler or precompile has failed a transaction with. */
export interface HookFault {
  readonly error: unknown
  /** The revert data of the frames that it ends. */
  readonly output: Uint8Array
}

/** Watches execution. A hook that is not given costs nothing. */
export interface Inspector {
  /** @internal Runs before a transaction's own call, whether or not that is announced. */
  begin?(): void
  /** Runs before a call or creation. An answer stands in for it, and later `enter` hooks are skipped. */
  enter?(call: Call): Answer | DeferredAnswer | undefined
  /** Runs after every call or creation. An answer replaces its outcome, but not its state changes. */
  exit?(call: Call, outcome: Outcome): Answer | undefined
  /** Runs as a log is emitted, even if its frame later reverts. Returning data reverts the frame. */
  log?(log: Log): Uint8Array | undefined
  storage?(access: StorageAccess): void
  /** Runs before each instruction, and is slow. Returning data reverts the frame. */
  step?(frame: Frame): Uint8Array | undefined
  /** Makes `step` run only before these opcodes. It is quick if each hashes, reaches an account or a slot, or ends the frame. */
  readonly stepsOn?: readonly number[]
  /** @internal Spares `exit` the calls to a cheat address. */
  readonly ignoresCheatCalls?: boolean
}
