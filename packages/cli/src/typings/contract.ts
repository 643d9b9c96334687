import type { Abi, AbiError, AbiEvent, AbiFunction } from 'abitype'
import { typeList } from '#compiler'
import type { TypeWriter } from './values.ts'

type Member = AbiFunction | AbiEvent | AbiError

function methodType(types: TypeWriter, method: AbiFunction, form?: string): string {
  const { inputs, outputs, stateMutability } = method
  const [only] = outputs
  const result = outputs.length > 1 ? types.decoded(outputs) : only && types.of(only, 'output')
  const kind = stateMutability === 'pure' ? 'view' : stateMutability
  const rest = form ? `, '${form}'` : ''
  return `$.Method<${types.list(inputs, 'input')}, ${result ?? 'void'}, '${kind}'${rest}>`
}

/**
 * To ethers, a call by name with n arguments fits each overload that takes n, and each that takes
 * one fewer and overrides. It must fit only one.
 */
function overloadsType(types: TypeWriter, overloads: readonly AbiFunction[]): string {
  const isClear = (count: number): boolean =>
    overloads.filter(({ inputs }) => [count, count - 1].includes(inputs.length)).length === 1
  const methods = overloads.flatMap((method) => {
    const [isPlain, isOverridden] = [0, 1].map((more) => isClear(method.inputs.length + more))
    if (isPlain) return methodType(types, method, isOverridden ? undefined : 'plain')
    return isOverridden ? methodType(types, method, 'overridden') : []
  })
  return methods.join(' & ') || 'never'
}

function table<Item extends Member>(
  items: readonly Item[],
  typeOf: (item: Item) => string,
  typeOfOverloads: (overloads: Item[]) => string = () => 'never',
): string {
  const bySignature = new Map(items.map((item) => [item.name + typeList(item.inputs), item]))
  const rows = [...bySignature].map(([signature, item]) => `'${signature}': ${typeOf(item)}`)
  for (const name of new Set(items.map((item) => item.name))) {
    const overloads = [...bySignature.values()].filter((item) => item.name === name)
    if (overloads.length > 1) rows.push(`'${name}': ${typeOfOverloads(overloads)}`)
  }
  return rows.length > 0 ? `{\n${rows.map((row) => `    ${row}\n`).join('')}  }` : '{}'
}

/** The type of an ethers contract with this ABI. */
export function contractType(types: TypeWriter, abi: Abi): string {
  const functions = table(
    abi.filter((item) => item.type === 'function'),
    (method) => methodType(types, method),
    (overloads) => overloadsType(types, overloads),
  )
  const events = table(
    abi.filter((item) => item.type === 'event'),
    ({ inputs }) => `$.EventTypes<${types.list(inputs, 'input')}, ${types.decoded(inputs)}>`,
  )
  const errors = table(
    abi.filter((item) => item.type === 'error'),
    ({ inputs }) => `{ inputs: ${types.list(inputs, 'input')} }`,
  )
  return `$.TypedContract<{\n  functions: ${functions}\n  events: ${events}\n  errors: ${errors}\n}>`
}
