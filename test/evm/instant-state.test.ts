import { MerklePatriciaTrie } from '@ethereumjs/mpt'
import { Caches, MerkleStateManager, SimpleStateManager } from '@ethereumjs/statemanager'
import { bytesToHex, createAddressFromBigInt, MapDB } from '@ethereumjs/util'
import { expect } from 'chai'
import fc from 'fast-check'
import { instantStateOf } from '../../packages/evm/src/attach/instant-state.ts'
import { slotKey } from '../../packages/evm/src/attach/writes.ts'

const ACCOUNTS = [1n, 2n, 16n, 17n, 256n].map(createAddressFromBigInt)
const KEYS = [0n, 1n, 2n, 16n, 17n, 4096n].map(slotKey)

const MANAGERS = {
  simple: () => new SimpleStateManager(),
  Merkle: () => new MerkleStateManager(),
  'Merkle, with caches': () => new MerkleStateManager({ caches: new Caches() }),
  // Keys that are not hashed give extensions, and nodes too small to be hashed.
  'Merkle, with plain and prefixed keys': () =>
    new MerkleStateManager({
      trie: new MerklePatriciaTrie(),
      prefixCodeHashes: false,
      prefixStorageTrieKeys: true,
    }),
}

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom('slot', 'slot', 'slot', 'code', 'checkpoint', 'commit', 'revert'),
    address: fc.constantFrom(...ACCOUNTS),
    key: fc.constantFrom(...KEYS),
    value: fc.uint8Array({ maxLength: 2, min: 1 }),
  }),
  { minLength: 10, maxLength: 40 },
)

describe("an attached VM's state, read synchronously", () => {
  for (const [title, create] of Object.entries(MANAGERS)) {
    it(`is what the state manager gives: ${title}`, async () => {
      const agrees = fc.asyncProperty(steps, async (list) => {
        const state = create()
        let depth = 0
        for (const { kind, address, key, value } of list) {
          if (kind === 'slot' || kind === 'code') {
            await state.modifyAccountFields(address, { balance: BigInt(value[0] ?? 0) })
            await (kind === 'slot'
              ? state.putStorage(address, key, value)
              : state.putCode(address, value))
          } else if (kind === 'checkpoint' || depth > 0) {
            depth += kind === 'checkpoint' ? 1 : -1
            await state[kind]()
          }
        }
        const instant = instantStateOf(state)
        const same = async (now, later) => expect(bytesToHex(now)).to.equal(bytesToHex(await later))
        for (const address of ACCOUNTS) {
          expect(instant.account(address)?.balance).to.equal(
            (await state.getAccount(address))?.balance,
          )
          await same(instant.code(address), state.getCode(address))
          for (const key of KEYS)
            await same(instant.storage(address, key), state.getStorage(address, key))
        }
      })
      await fc.assert(agrees, { seed: 1, numRuns: 15 })
    })
  }

  it('is not offered over a database with reads of its own', () => {
    class Disk extends MapDB {
      get(key) {
        return super.get(key)
      }
    }
    const trie = new MerklePatriciaTrie({ db: new Disk() })
    expect(instantStateOf(new MerkleStateManager({ trie }))).to.equal(undefined)
  })
})
