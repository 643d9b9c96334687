import { existsSync } from 'node:fs'
import { type Address, fromHex, type Machine, toHex, toWordHex, type World } from '#evm'
import { CHEATS_ADDRESS, CONSOLE_ADDRESS, DEFAULT_SENDER, VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import { readText, writeAllowedFile } from '../data/file-io.ts'
import { allowedPath } from '../data/permissions.ts'
import { FLEETING, LASTING } from './accounts.ts'
import { type GenesisAccount, parseAllocs } from './genesis-file.ts'

const TEST_CONTRACT: Address = '0x7fa9385be102ac3eac297483dd6233d62b3e1496'
const NEVER_DUMPED = [VM_ADDRESS, CHEATS_ADDRESS, CONSOLE_ADDRESS, DEFAULT_SENDER, TEST_CONTRACT]

/** Like forge, it knows only the slots that this transaction has used. */
function readAccount(world: World, address: Address): GenesisAccount {
  const slots = world.accessedSlots(address).sort((left, right) => (left < right ? -1 : 1))
  return {
    nonce: world.nonce(address),
    balance: world.balance(address),
    code: world.isCodeUnset(address) ? undefined : toHex(world.code(address)),
    storage: slots.map((slot) => [slot, world.storage(address, slot)]),
  }
}

function writeAccount({ world, forks }: Machine, address: Address, account: GenesisAccount): void {
  forks?.keep(address)
  world.warm(address)
  if (account.code) world.setCode(address, fromHex(account.code), FLEETING)
  world.setBalance(address, account.balance, { onRevert: 'restore' })
  world.setNonce(address, account.nonce, LASTING)
  const used = new Set(world.accessedSlots(address))
  for (const [slot, value] of account.storage) {
    const original = used.has(slot) ? world.storage(address, slot) : 0n
    world.setSlotState(address, slot, { value, original, isWarm: true })
  }
}

/**
 * Forge asks for no permission for these files, so projects list none. A project's tests get its
 * folder, and `fs_permissions` still decides about the rest of the disk.
 */
function withProjectFolder(settings: CheatSettings): CheatSettings {
  if (!settings.runningArtifact) return settings
  const folder = { path: settings.root, access: 'read-write' } as const
  return { ...settings, filePermissions: [folder, ...settings.filePermissions] }
}

function loadAllocs({ evm, settings }: CheatContext<undefined>, path: string): void {
  const real = allowedPath(withProjectFolder(settings), path, 'read')
  if (!existsSync(real)) throw new CheatError(`allocs file does not exist: ${path}`)
  for (const [address, account] of parseAllocs(readText(real, { keepsMark: false }), path)) {
    writeAccount(evm, address, account)
  }
}

function dumpState({ evm, world, settings, call }: CheatContext<undefined>, path: string): void {
  const skipped = [...NEVER_DUMPED, call.caller, settings.sender]
  const allocs: Record<Address, object> = {}
  const first = settings.rules.dumpsInCreationOrder ? evm.createdAccounts : []
  for (const address of new Set([...first, ...world.accessedAccounts().sort()])) {
    if (skipped.includes(address)) continue
    const { nonce, balance, code, storage } = readAccount(world, address)
    if (nonce === 0n && balance === 0n && world.code(address).length === 0) continue
    allocs[address] = {
      nonce: `0x${nonce.toString(16)}`,
      balance: `0x${balance.toString(16)}`,
      code,
      storage: Object.fromEntries(storage.map((entry) => entry.map(toWordHex))),
    }
  }
  writeAllowedFile(withProjectFolder(settings), path, JSON.stringify(allocs))
}

/** Whole accounts, in the form of a genesis file's `alloc`. */
export const allocs = defineCheatcodes({
  name: 'allocs',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'loadAllocs(string pathToAllocsJson)',
      'Sets accounts from a genesis file, or from a file that holds only its `alloc`.',
      (context, [path]) => loadAllocs(context, path),
    ),
    cheat(
      'dumpState(string pathToStateJson)',
      'Writes the accounts and slots that this transaction has used to a file for `loadAllocs`.',
      (context, [path]) => dumpState(context, path),
      { isExternal: true },
    ),
    cheat(
      'cloneAccount(address source, address target)',
      'Copies code, balance, nonce and the storage that this transaction has used to another account.',
      ({ world, evm }, [source, target]) => {
        world.warm(source)
        writeAccount(evm, target, readAccount(world, source))
        evm.forks?.setPersistent(target)
      },
    ),
  ],
})
