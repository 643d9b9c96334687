// ethereumjs's two state managers that live in memory are asynchronous in form only. These read
// them synchronously, for a user's code, which can neither await a read nor be run again.

import { RLP } from '@ethereumjs/rlp'
import {
  type Account,
  bytesToHex,
  bytesToUnprefixedHex,
  concatBytes,
  createAccountFromRLP,
  equalsBytes,
  type Address as StockAddress,
} from '@ethereumjs/util'
import { fromHex, NO_BYTES } from '../bytes.ts'

export interface InstantState {
  account(address: StockAddress): Account | undefined
  code(address: StockAddress): Uint8Array
  storage(address: StockAddress, key: Uint8Array): Uint8Array
}

interface SimpleManager {
  topAccountStack(): Map<string, Account | undefined>
  topCodeStack(): Map<string, Uint8Array>
  topStorageStack(): Map<string, Uint8Array>
}

interface Trie {
  EMPTY_TRIE_ROOT: Uint8Array
  _opts: { keyPrefix?: Uint8Array }
  root(): Uint8Array
  appliedKey(key: Uint8Array): Uint8Array
  database(): {
    checkpoints: { keyValueMap: Map<string, Uint8Array | undefined> }[]
    db: { _database: Map<string, Uint8Array | string> }
  }
}

interface MerkleManager {
  _trie: Trie
  _prefixCodeHashes: boolean
  _caches?: {
    account?: { get(address: StockAddress): { accountRLP?: Uint8Array } | undefined }
    code?: { get(address: StockAddress): { code?: Uint8Array } | undefined }
    storage?: { get(address: StockAddress, key: Uint8Array): Uint8Array | undefined }
  }
  _getStorageTrie(address: StockAddress, account: Account): Trie
}

type Node = (Uint8Array | Node)[]

const BRANCH_LENGTH = 17
const CODE_PREFIX = fromHex('0x63')
const READS = ['getAccount', 'getCode', 'getStorage']

function stored(trie: Trie, key: Uint8Array): Uint8Array | undefined {
  const { checkpoints, db } = trie.database()
  const name = bytesToUnprefixedHex(key)
  const entries = checkpoints.findLast(({ keyValueMap }) => keyValueMap.has(name))?.keyValueMap
  const value = (entries ?? db._database).get(name)
  return typeof value === 'string' ? fromHex(`0x${value}`) : value
}

/** A node of under 32 bytes stands in the place of its hash. */
function nodeAt(trie: Trie, link: Uint8Array | Node): Node | undefined {
  if (Array.isArray(link)) return link
  if (link.length === 0 || equalsBytes(link, trie.EMPTY_TRIE_ROOT)) return undefined
  const bytes = stored(trie, concatBytes(trie._opts.keyPrefix ?? NO_BYTES, link))
  if (!bytes) throw new Error(`the VM's state trie lacks the node ${bytesToHex(link)}`)
  return RLP.decode(bytes) as Node
}

/** All keys have one length, so only leaves hold values. */
function lookUp(trie: Trie, key: Uint8Array): Uint8Array | undefined {
  let path = bytesToUnprefixedHex(trie.appliedKey(key))
  let link: Uint8Array | Node = trie.root()
  while (path !== '') {
    const node = nodeAt(trie, link)
    if (!node) return undefined
    if (node.length === BRANCH_LENGTH) {
      link = node[Number.parseInt(path.charAt(0), 16)]!
      path = path.slice(1)
      // A leaf follows even a branch on the last digit.
      if (path === '') return nodeAt(trie, link)?.[1] as Uint8Array | undefined
    } else {
      // An even first digit is followed by one of padding.
      const prefixed = bytesToUnprefixedHex(node[0] as Uint8Array)
      const digits = prefixed.slice(Number(prefixed.charAt(0)) % 2 === 0 ? 2 : 1)
      if (!path.startsWith(digits)) return undefined
      link = node[1]!
      path = path.slice(digits.length)
    }
  }
  return link as Uint8Array
}

function ofMerkle(state: MerkleManager): InstantState {
  const account = (address: StockAddress): Account | undefined => {
    const cached = state._caches?.account?.get(address)
    const bytes = cached ? cached.accountRLP : lookUp(state._trie, address.bytes)
    return bytes && createAccountFromRLP(bytes)
  }
  return {
    account,
    code(address) {
      const cached = state._caches?.code?.get(address)
      if (cached) return cached.code ?? NO_BYTES
      const owner = account(address)
      const prefix = state._prefixCodeHashes ? CODE_PREFIX : NO_BYTES
      return (owner && stored(state._trie, concatBytes(prefix, owner.codeHash))) ?? NO_BYTES
    },
    storage(address, key) {
      const owner = account(address)
      const bytes =
        state._caches?.storage?.get(address, key) ??
        (owner && lookUp(state._getStorageTrie(address, owner), key))
      return RLP.decode(bytes ?? NO_BYTES) as Uint8Array
    },
  }
}

function ofSimple(state: SimpleManager): InstantState {
  return {
    account: (address) => state.topAccountStack().get(address.toString()),
    code: (address) => state.topCodeStack().get(address.toString()) ?? NO_BYTES,
    storage: (address, key) =>
      state.topStorageStack().get(`${address}_${bytesToHex(key)}`) ?? NO_BYTES,
  }
}

/** It goes by name, since the user's copy of a class need not be ours. */
function inherits(object: object, methods: readonly string[], className: string): boolean {
  let owner = object
  while (!methods.some((name) => Object.hasOwn(owner, name))) owner = Object.getPrototypeOf(owner)
  return Object.hasOwn(owner, 'constructor') && owner.constructor.name === className
}

/** Undefined for a manager that has reads of its own, or a database that is not in memory. */
export function instantStateOf(state: object): InstantState | undefined {
  if (inherits(state, READS, 'SimpleStateManager')) return ofSimple(state as SimpleManager)
  const merkle = state as MerkleManager
  const isInMemory =
    inherits(state, READS, 'MerkleStateManager') &&
    inherits(merkle._trie.database().db, ['get'], 'MapDB')
  return isInMemory ? ofMerkle(merkle) : undefined
}
