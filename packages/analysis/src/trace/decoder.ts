import {
  type AbiField,
  type AbiValue,
  CHEATS_ADDRESS,
  CONSOLE_ADDRESS,
  DEFAULT_CREATE2_DEPLOYER,
  DEFAULT_SENDER,
  formatValue,
  labels,
  type RevertDecoder,
  tryDecode,
  VM_ADDRESS,
} from '#cheatcodes'
import type { Contract } from '#compiler'
import { type Address, checksumAddress, fromHex, type Hex, type Log, toHex } from '#evm'
import { functionName } from '#project'
import { isCall, type RecordedCall } from './call-recorder.ts'
import { Catalog, codeAt } from './catalog.ts'
import type { Scene } from './replay.ts'
import { maskCheat } from './secrets.ts'
import {
  catchAllOf,
  cheatSignature,
  type FunctionSignature,
  ownSignature,
  precompileSignature,
} from './signatures.ts'
import type { TraceCall, TraceLog } from './types.ts'

const WELL_KNOWN: [Address, string][] = [
  [VM_ADDRESS, 'VM'],
  [CHEATS_ADDRESS, 'Cheats'],
  [CONSOLE_ADDRESS, 'console'],
  [DEFAULT_CREATE2_DEPLOYER, 'Create2Deployer'],
  [DEFAULT_SENDER, 'DefaultSender'],
]
/** From this verbosity on, traces have storage changes and whole documents. */
const EVERYTHING = 5

/** Puts recorded calls into words. Use it while the chain is as their transaction left it. */
export class TraceDecoder {
  readonly errors: RevertDecoder
  private readonly scene: Scene
  private readonly catalog: Catalog
  private readonly given: ReadonlyMap<Address, string>
  /** Those that were given, and the names of the contracts at other addresses. */
  private readonly labels: Map<Address, string | undefined>
  private readonly showsEverything: boolean
  private isPaused = false

  constructor(scene: Scene, calls: readonly RecordedCall[]) {
    const { cheats, build, config } = scene
    this.scene = scene
    this.catalog = Catalog.of(build)
    this.errors = this.catalog.errors
    this.showsEverything = config.verbosity >= EVERYTHING
    const named = calls.flatMap((call): [Address, string][] => {
      const name = this.contractOf(call)?.name
      return name === undefined ? [] : [[call.address, name]]
    })
    this.given = new Map([...WELL_KNOWN, ...cheats.settings.labels, ...cheats.stateOf(labels)])
    this.labels = new Map([...named, ...this.given])
  }

  labelOf(address: Address): string | undefined {
    if (!this.labels.has(address)) {
      const known = this.catalog.identify(codeAt(this.scene.chain.world, address))
      this.labels.set(address, known?.contract.name)
    }
    return this.labels.get(address)
  }

  nameOf(address: Address): string {
    return this.labelOf(address) ?? checksumAddress(address)
  }

  /** The name of the function that a known contract or a cheat address runs for the call. */
  functionName(call: RecordedCall): string | undefined {
    if (call.isCreation) return undefined
    const contract = this.contractOf(call)
    const signature = call.isCheat
      ? cheatSignature(this.scene.cheats, call.address, call.data)?.text
      : contract &&
        (ownSignature(contract, call.data) ?? catchAllOf(this.catalog.build, contract, call.data))
    return signature && functionName(signature)
  }

  /** Such as `Vault.withdraw`, for a call that has no place in the sources. */
  frameName(call: RecordedCall): string {
    const owner = this.contractOf(call)?.name ?? this.nameOf(call.address)
    if (call.isCreation) return `${owner}.constructor`
    const signature = this.signatureOf(call)?.text
    const name = this.functionName(call) ?? (signature && functionName(signature))
    return `${owner}.${name ?? (call.data.length < 4 ? 'fallback' : toHex(call.data.subarray(0, 4)))}`
  }

  /** Such as `transfer(Vault: [0x…], 5)`. Undefined for calldata that cannot be decoded. */
  describeCalldata(data: Uint8Array): string | undefined {
    const signature = this.catalog.signatures.function(data)
    const args = signature && this.format(signature.inputs, data, 4)
    return signature && args && `${functionName(signature.text)}(${args.join(', ')})`
  }

  decodeLog(log: Log): TraceLog {
    const raw = { kind: 'log', topics: log.topics.map(toHex), data: toHex(log.data) } as const
    const event = this.catalog.signatures.event(log)
    if (!event) return raw
    const args = event.args.map(({ field, topic, value }, index): [string, string] => [
      field.name || `param${index}`,
      value === undefined ? toHex(topic as Uint8Array) : this.show(field, value),
    ])
    return { ...raw, event: { name: event.name, args } }
  }

  decodeCall(call: RecordedCall): TraceCall {
    const { kind, caller, address, value, gasLimit, outcome } = call
    const signature = this.signatureOf(call)
    const isPrecompile = this.isPrecompile(call)
    const decoded = {
      ...{ kind, caller, address, value, gasLimit },
      label: isPrecompile
        ? 'PRECOMPILES'
        : (this.given.get(address) ?? this.contractOf(call)?.name ?? this.labelOf(address)),
      data: toHex(call.data),
      function: this.decodeFunction(call, signature),
      gasUsed: outcome.gasUsed,
      status: outcome.status,
      reason: outcome.reason,
      output: toHex(outcome.output),
      result: this.decodeResult(call, signature),
      steps: call.steps.flatMap((step) => this.decodeStep(step)),
      storage: this.showsEverything ? [...call.storage.values()] : [],
    }
    return call.isCheat && signature ? maskCheat(decoded, signature, this.showsEverything) : decoded
  }

  private contractOf({ code, isCheat }: RecordedCall): Contract | undefined {
    return isCheat ? undefined : this.catalog.identify(code)?.contract
  }

  private isPrecompile({ address, isCreation }: RecordedCall): boolean {
    return !isCreation && this.scene.chain.isPrecompile(address) && !!precompileSignature(address)
  }

  private signatureOf(call: RecordedCall): FunctionSignature | undefined {
    if (call.isCreation) return undefined
    if (call.isCheat) return cheatSignature(this.scene.cheats, call.address, call.data)
    if (this.isPrecompile(call)) return precompileSignature(call.address)
    return this.catalog.signatures.function(call.data, this.contractOf(call))
  }

  /** Leaves out what lies between `pauseTracing` and `resumeTracing`. */
  private decodeStep(step: RecordedCall | Log): (TraceCall | TraceLog)[] {
    if (!isCall(step)) return this.isPaused ? [] : [this.decodeLog(step)]
    const cheat = step.address === VM_ADDRESS ? this.functionName(step) : undefined
    if (cheat === 'resumeTracing') this.isPaused = false
    const wasPaused = this.isPaused
    if (cheat === 'pauseTracing') this.isPaused = true
    const decoded = this.decodeCall(step)
    return wasPaused && this.isPaused && decoded.steps.length === 0 ? [] : [decoded]
  }

  private decodeFunction(call: RecordedCall, signature?: FunctionSignature): TraceCall['function'] {
    const { data, isCreation, isCheat } = call
    if (isCreation) return undefined
    const raw = data.length === 0 ? [] : [toHex(data)]
    if (call.address === DEFAULT_CREATE2_DEPLOYER) return { signature: 'create2()', args: [] }
    if (signature && this.isPrecompile(call)) {
      const args = signature.inputs.length > 0 ? this.format(signature.inputs, data) : undefined
      return { signature: signature.text, args: args ?? raw }
    }
    const contract = this.contractOf(call)
    const isOwn = !contract || ownSignature(contract, data)
    const catchAll = isOwn ? undefined : catchAllOf(this.catalog.build, contract, data)
    if (!signature) return catchAll === undefined ? undefined : { signature: catchAll, args: raw }
    const args = this.format(signature.inputs, data, 4) ?? []
    return {
      signature: catchAll ?? signature.text,
      args: isCheat ? this.tidyCheat(signature, args) : args,
    }
  }

  private tidyCheat({ text, inputs }: FunctionSignature, args: string[]): string[] {
    if (!text.startsWith('expectRevert')) return args
    return args.map((shown, at) =>
      inputs[at]?.name === 'revertData' ? this.errors.describe(fromHex(shown as Hex)) : shown,
    )
  }

  private decodeResult(call: RecordedCall, signature?: FunctionSignature): string | undefined {
    const { outcome, data } = call
    if (outcome.status !== 'success') {
      const contract = this.contractOf(call)
      const isUnknown = contract && !call.isCreation && data.length >= 4 && !this.functionName(call)
      if (!isUnknown || outcome.output.length > 0)
        return this.errors.describe(outcome.output, outcome)
      return `unrecognized function selector ${toHex(data.subarray(0, 4))} for contract ${checksumAddress(call.address)}, which has no fallback function.`
    }
    if (outcome.output.length === 0 && this.isPrecompile(call)) return '0x'
    if (!signature || signature.outputs.length === 0) return undefined
    return this.format(signature.outputs, outcome.output)?.join(', ')
  }

  private format(fields: readonly AbiField[], data: Uint8Array, start = 0): string[] | undefined {
    const values = tryDecode(fields, data, start)
    return values?.map((value, index) => this.show(fields[index] as AbiField, value))
  }

  private show({ type }: AbiField, value: AbiValue): string {
    const label = type.kind === 'address' ? this.labelOf(value as Address) : undefined
    const shown = formatValue(type, value)
    return label === undefined ? shown : `${label}: [${shown}]`
  }
}
