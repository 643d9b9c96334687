import type { AbiValue } from '#cheatcodes'
import type { Build, Contract } from '#compiler'
import type { Fixture, Fixtures } from '#fuzz'
import { type ContractFunction, findFunction, functionName } from '#project'
import type { Executor } from './executor.ts'

const PREFIX = 'fixture'

/** `fixtureAmount` and `fixture_amount` both serve `amount` and `_amount`. */
function normalize(name: string): string {
  return name.replace(/^_+|_+$/g, '').toLowerCase()
}

async function readFunction(
  executor: Executor,
  getter: ContractFunction,
): Promise<Fixture | undefined> {
  const [output, ...others] = getter.outputs
  if (output?.type.kind !== 'array' || others.length > 0) return undefined
  const [values] = (await executor.query(getter)) ?? []
  return Array.isArray(values) ? { type: output.type.element, values } : undefined
}

/** A public array has no length to ask for: its getter reverts past the end. */
async function readArray(
  executor: Executor,
  getter: ContractFunction,
): Promise<Fixture | undefined> {
  const { inputs, outputs } = getter
  if (inputs.length !== 1 || inputs[0]?.type.kind !== 'uint') return undefined
  // The getter of a struct returns its members.
  const soleType = outputs.length === 1 ? outputs[0]?.type : undefined
  const values: AbiValue[] = []
  for (;;) {
    const members = await executor.query(getter, [BigInt(values.length)])
    if (!members) return { type: soleType ?? { kind: 'tuple', fields: outputs }, values }
    values.push(...(soleType ? members : [members]))
  }
}

export const NO_FIXTURES: Fixtures = { forParameter: () => undefined }

/** Reads the suite's `fixture*` functions and public arrays. */
export async function readFixtures(
  executor: Executor,
  build: Build,
  contract: Contract,
): Promise<Fixtures> {
  const byName = new Map<string, Fixture | undefined>()
  for (const signature of Object.keys(contract.selectors)) {
    if (!signature.startsWith(PREFIX)) continue
    const getter = findFunction(build, contract, signature)
    const read = getter.inputs.length === 0 ? readFunction : readArray
    const name = normalize(functionName(signature).slice(PREFIX.length))
    byName.set(name, await read(executor, getter))
  }
  return { forParameter: (name) => byName.get(normalize(name)) }
}
