import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import {
  type CheatSettings,
  DEFAULT_SENDER,
  decodeAbi,
  encodeAbi,
  installCheatcodes,
  parseAbiFields,
  VM_ADDRESS,
} from '#cheatcodes'
import { Chain, fromHex, type Hex } from '#evm'
import { withBuiltInFamilies } from '../../../packages/cheatcodes/src/families/index.ts'
import { entriesOf, formatSelector } from '../../../packages/cheatcodes/src/table.ts'

const ENTRIES = withBuiltInFamilies()
  .filter(({ address }) => address === VM_ADDRESS)
  .flatMap(entriesOf)
const MESSAGE = parseAbiFields([{ type: 'string' }])

/** A cheatcode that reverted, as opposed to one that crashed. */
export class Revert extends Error {}

export type Vm = (name: string, ...args: unknown[]) => Promise<unknown>

/** Calls `Vm` cheatcodes on a new chain. A name stands for its first overload that fits. */
export async function startVm(settings: Partial<CheatSettings> = {}) {
  const chain = new Chain()
  const cheats = await installCheatcodes(chain, { settings })
  const vm: Vm = async (name, ...args) => {
    const entry = ENTRIES.find(
      (entry) =>
        entry.canonical === name || (entry.name === name && entry.inputs.length === args.length),
    )
    if (!entry) throw new TypeError(`no cheatcode ${name} takes ${args.length} arguments`)
    const data = encodeAbi(entry.inputs, args, fromHex(formatSelector(entry.selector) as Hex))
    const request = { caller: DEFAULT_SENDER, target: VM_ADDRESS, data, gasLimit: 1n << 40n }
    const { status, output } = await chain.transact(request)
    if (status === 'success') return decodeAbi(entry.outputs, output)[0]
    throw new Revert(decodeAbi(MESSAGE, output, 4)[0] as string)
  }
  return { vm, cheats }
}

/** The message of a revert, or undefined after a success. A crash is passed on. */
export function refusal(call: Promise<unknown>): Promise<string | undefined> {
  return call.then(
    () => undefined,
    (error) => (error instanceof Revert ? error.message : Promise.reject(error)),
  )
}

/** Gives each test of the calling suite an empty folder. */
export function useFolder(): { path: string } {
  const folder = { path: '' }
  beforeEach(() => {
    folder.path = realpathSync(mkdtempSync(join(tmpdir(), 'cheatvm-data-')))
  })
  afterEach(() => rmSync(folder.path, { recursive: true }))
  return folder
}
