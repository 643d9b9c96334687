// Never run: it must compile, and each line under `@ts-expect-error` must not.

import { createVM } from '@ethereumjs/vm'
import { expect } from 'chai'
import {
  type Address,
  attach,
  createRuntime,
  defineCheatcodes,
  definePrecompile,
  type Hex,
} from 'cheatvm'
import type {} from 'cheatvm/chai'
import { BrowserProvider } from 'ethers'
import { custom } from 'viem'

/** Compiles only if the value has exactly this type, which `any` does not. */
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: (<T>() => T extends Actual ? 1 : 2) extends <T>() => T extends Expected ? 1 : 2
    ? []
    : [never]
) => void

const shop = defineCheatcodes({
  name: 'shop',
  types: ['struct Order { address buyer; uint256[] amounts; }'],
  state: () => ({ orders: 0n }),
  cheats: (cheat) => [
    cheat('place(Order order) returns (uint256 id, bytes32 key)', '', ({ state }, [order]) => {
      exactly<bigint[]>()(order.amounts)
      return [++state.orders, new Uint8Array(32)]
    }),
    cheat('find(uint256 id) returns (Order order)', '', async () => ({
      buyer: '0x00' as const,
      amounts: [1],
    })),
    cheat('find(string name) returns (bool isKnown)', '', () => true),
    cheat('close()', '', () => {}),
  ],
})

const clock = defineCheatcodes({
  name: 'clock',
  cheats: (cheat) => [cheat('now() returns (uint64)', '', ({ block }) => block.timestamp)],
})

defineCheatcodes({
  name: 'faulty',
  cheats: (cheat) => [
    // @ts-expect-error: the result is no integer
    cheat('a() returns (uint256)', '', () => 'one'),
    // @ts-expect-error: nor is the promised one
    cheat('b() returns (uint256)', '', async () => true),
    // @ts-expect-error: the argument is no text
    cheat('c(uint256 n) returns (string)', '', (_, [n]) => n.toUpperCase()),
    // @ts-expect-error: there is one argument
    cheat('d(uint256 n) returns (uint256)', '', (_, [, second]) => second),
  ],
})

const runtime = await createRuntime({ cheatcodes: [shop, clock] })
const { cheats } = runtime
const [user] = runtime.accounts
const token = await runtime.deploy('Token', [1n])

exactly<Address>()(await cheats.addr(1))
exactly<bigint>()(await cheats.measureGas(token, '0x'))
exactly<string>()(await cheats.envOr('NAME', 'none'))
exactly<[bigint, Hex, Hex]>()(await cheats.sign(1n, new Uint8Array(32)))
exactly<Hex[]>()((await cheats.getRecordedLogs())[0].topics)
await cheats.deal(await runtime.getSigner(), 10n ** 18n)
// @ts-expect-error: the balance is missing
await cheats.deal(user)
// @ts-expect-error: a time is no text
await cheats.warp('1')
// @ts-expect-error: an address is no integer
await cheats.prank(1n)
// @ts-expect-error: it needs a Solidity test to emit the expected log
await cheats.expectEmit()

exactly<[bigint, Hex]>()(await cheats.place({ buyer: token, amounts: [1, 2n] }))
exactly<bigint[]>()((await cheats.find(1)).amounts)
exactly<boolean>()(await cheats.find('name'))
exactly<bigint>()(await cheats.now())
await cheats.close()
// @ts-expect-error: a field is missing
await cheats.place({ buyer: user })
// @ts-expect-error: no overload takes it
await cheats.find(true)
// @ts-expect-error: it takes nothing
await cheats.close(1n)
// @ts-expect-error: the result is a bigint
exactly<number>()(await cheats.now())

const plain = await createRuntime()
exactly<bigint>()(await plain.cheats.getBlockNumber())
// @ts-expect-error: that family is not installed
await plain.cheats.now()
// @ts-expect-error: there is no such engine
await createRuntime({ engine: 'fast' })

exactly<bigint>()(await runtime.fixture(async () => 1n)())
runtime.inspect({ exit: (_, { gasUsed }) => exactly<bigint>()(gasUsed) })
// @ts-expect-error: an answer needs its output
runtime.inspect({ enter: () => ({ status: 'success' }) })
// @ts-expect-error: a precompile gives bytes
definePrecompile({ address: user, gas: 1n, run: () => 1n })

new BrowserProvider(runtime.provider)
custom(runtime.provider)
await attach(await createVM(), { cheatcodes: [shop] })

await expect(token.transfer(user, 1)).to.emit(token, 'Transfer').withArgs(1).and.not.be.reverted
// @ts-expect-error: only an event or a custom error has arguments
await expect(token.transfer(user, 1)).to.be.revertedWith('no').withArgs(1)
