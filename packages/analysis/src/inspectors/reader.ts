import {
  type AbiField,
  type AbiValue,
  canonicalSignature,
  formatValue,
  labels,
  tryDecode,
} from '#cheatcodes'
import type { Build, Contract } from '#compiler'
import {
  type Address,
  type Call,
  type Chain,
  checksumAddress,
  type Log,
  type Outcome,
  toHex,
  type World,
} from '#evm'
import { type DecodedItem, functionName } from '#project'
import { Catalog, codeAt, codeOf } from '../trace/catalog.ts'
import type { Scene } from '../trace/replay.ts'
import type { FunctionSignature } from '../trace/signatures.ts'

/** A scene whose build may grow. */
export interface Stage extends Pick<Scene, 'cheats' | 'config'> {
  readonly chain: { readonly world: Pick<World, 'code'>; readonly inspectors: Chain['inspectors'] }
  build(): Build
}

/** Decodes for inspectors, with the ABIs of a project and the labels of its chain. */
export class Reader {
  private readonly stage: Stage

  constructor(stage: Stage) {
    this.stage = stage
  }

  contractAt(address: Address): string | undefined {
    return this.catalog.identify(codeAt(this.stage.chain.world, address))?.contract.name
  }

  nameOf(address: Address): string {
    const { cheats } = this.stage
    const label = cheats.stateOf(labels).get(address) ?? cheats.settings.labels.get(address)
    return label ?? this.contractAt(address) ?? checksumAddress(address)
  }

  /** Such as `Vault.withdraw`. */
  frameName(call: Call): string {
    const owner = this.contractOf(call)?.name ?? this.nameOf(call.codeAddress)
    if (call.isCreation) return `${owner}.constructor`
    const signature = this.signatureOf(call)?.text
    const selector = call.data.length < 4 ? 'fallback' : toHex(call.data.subarray(0, 4))
    return `${owner}.${signature ? functionName(signature) : selector}`
  }

  call(call: Call): DecodedItem | undefined {
    const signature = this.signatureOf(call)
    const args = signature && tryDecode(signature.inputs, call.data, 4)
    if (!signature || !args) return undefined
    return this.decoded(signature.text, signature.inputs, args)
  }

  result(call: Call, { status, output }: Outcome): AbiValue[] | undefined {
    const signature = status === 'success' ? this.signatureOf(call) : undefined
    return signature && tryDecode(signature.outputs, output)
  }

  log(log: Log): DecodedItem | undefined {
    const event = this.catalog.signatures.event(log)
    const values = event?.args.map(({ value }) => value)
    if (!event || values?.includes(undefined)) return undefined
    const fields = event.args.map(({ field }) => field)
    return this.decoded(canonicalSignature(event.name, event.inputs), fields, values as AbiValue[])
  }

  error(data: Uint8Array): DecodedItem | undefined {
    const error = this.catalog.errors.decode(data)
    if (!error) return undefined
    return this.decoded(canonicalSignature(error.name, error.inputs), error.inputs, error.values)
  }

  private get catalog(): Catalog {
    return Catalog.of(this.stage.build())
  }

  private contractOf(call: Call): Contract | undefined {
    return this.catalog.identify(codeOf(this.stage.chain.world, call))?.contract
  }

  private signatureOf(call: Call): FunctionSignature | undefined {
    if (call.isCreation) return undefined
    return this.catalog.signatures.function(call.data, this.contractOf(call))
  }

  private decoded(signature: string, fields: readonly AbiField[], args: AbiValue[]): DecodedItem {
    const name = functionName(signature)
    const shown = fields.map(({ type }, index) => {
      const value = args[index] as AbiValue
      return type.kind === 'address' ? this.nameOf(value as Address) : formatValue(type, value)
    })
    return { name, signature, args, text: `${name}(${shown.join(', ')})` }
  }
}
