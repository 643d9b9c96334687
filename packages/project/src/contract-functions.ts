import type { AbiParameter } from 'abitype'
import { type AbiField, canonicalSignature, parseAbiFields } from '#cheatcodes'
import type { Build, Contract } from '#compiler'
import { fromHex } from '#evm'

/** What is needed to call a contract's function. */
export interface ContractFunction {
  selector: Uint8Array
  inputs: readonly AbiField[]
  outputs: readonly AbiField[]
  /** The inputs as a contract's ABI has them, with the names of their enums. */
  parameters?: readonly AbiParameter[]
}

export function functionName(signature: string): string {
  return signature.slice(0, signature.indexOf('('))
}

export function tryFindFunction(
  build: Build,
  contract: Contract,
  signature: string,
): ContractFunction | undefined {
  const name = functionName(signature)
  const selector = contract.selectors[signature]
  for (const item of build.details(contract).abi) {
    if (item.type !== 'function' || item.name !== name) continue
    const inputs = parseAbiFields(item.inputs)
    if (selector && canonicalSignature(name, inputs) === signature) {
      const outputs = parseAbiFields(item.outputs)
      return { selector: fromHex(selector), inputs, outputs, parameters: item.inputs }
    }
  }
  return undefined
}

export function findFunction(
  build: Build,
  contract: Contract,
  signature: string,
): ContractFunction {
  const found = tryFindFunction(build, contract, signature)
  if (found) return found
  throw new TypeError(`the ABI of ${contract.id} has no function ${signature}`)
}

/** The signatures with that name, however it is capitalised. */
export function signaturesNamed({ selectors }: Contract, name: string): string[] {
  return Object.keys(selectors).filter(
    (signature) => functionName(signature).toLowerCase() === name.toLowerCase(),
  )
}
