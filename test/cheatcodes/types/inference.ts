// Never run: signature.test.ts requires that this file compiles.

import { defineCheatcodes } from '../../../packages/cheatcodes/src/define.ts'
import type { ArgumentsOf } from '../../../packages/cheatcodes/src/signature-types.ts'

type Hex = `0x${string}`
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
type AllTrue<Checks extends true[]> = Checks

const SIDE = 'enum Side { Buy, Sell }'
const ORDER = `struct Order {
  Side side;
  (uint low, uint high) range;
  address[] owners;
}`

type Order = { side: bigint; range: { low: bigint; high: bigint }; owners: Hex[] }

export type Checks = AllTrue<
  [
    Same<ArgumentsOf<'f()'>, []>,
    Same<ArgumentsOf<'f(uint8 a,int b, bool, string c)'>, [bigint, bigint, boolean, string]>,
    Same<ArgumentsOf<'f(address a, bytes b, bytes4) returns (bool)'>, [Hex, Hex, Hex]>,
    Same<ArgumentsOf<'f(bool[2][] a, bool[][1] b)'>, [[boolean, boolean][], [boolean[]]]>,
    Same<ArgumentsOf<'f(bool[1000] a)'>, [boolean[]]>,
    Same<ArgumentsOf<'f((bool, string) a, bool b)'>, [[boolean, string], boolean]>,
    Same<ArgumentsOf<'f((bool a, string) b)'>, [[boolean, string]]>,
    Same<ArgumentsOf<'f((bool a, (int8 c)[] b)[] d)'>, [{ a: boolean; b: { c: bigint }[] }[]]>,
    Same<
      ArgumentsOf<'f((string memory a, bool memoryful) b)'>,
      [{ a: string; memoryful: boolean }]
    >,
    Same<ArgumentsOf<'f(Order[] calldata orders)', typeof SIDE | typeof ORDER>, [Order[]]>,
    Same<ArgumentsOf<'function f(\n  string calldata a,\n  bool\n) external'>, [string, boolean]>,
  ]
>

export const accepted = defineCheatcodes({
  name: 'accepted',
  types: [SIDE, ORDER],
  state: () => ({ count: 0n }),
  cheats: (cheat) => [
    cheat('a(uint256 amount)', '', ({ state }, [amount]) => {
      state.count += amount
    }),
    cheat('b() returns (uint8, bytes, address)', '', () => [1, new Uint8Array(1), '0x01']),
    cheat('c(bool flag) returns (bool, string)', '', async (_, [flag]) => [flag, 'text']),
    cheat('d(Order order) returns (Order[2])', '', (_, [order]) => [order, { ...order, side: 1 }]),
    cheat('e() returns((bool ok, bytes1[2][] pairs))', '', () => ({
      ok: true,
      pairs: [['0x01', '0x02']],
    })),
  ],
})

export const refused = defineCheatcodes({
  name: 'refused',
  types: [SIDE, ORDER],
  cheats: (cheat) => [
    // @ts-expect-error an integer is not a string
    cheat('a(uint256 amount) returns (bool)', '', (_, [amount]) => amount.startsWith('1')),
    // @ts-expect-error there is one argument
    cheat('b(bool flag) returns (bool)', '', (_, [flag, other]) => flag && other),
    // @ts-expect-error an order has no price
    cheat('c(Order order) returns (uint256)', '', (_, [order]) => order.price),
    // @ts-expect-error the result is a string
    cheat('d() returns (uint256)', '', () => '1'),
    // @ts-expect-error the promised result is a string
    cheat('e() returns (uint256)', '', async () => '1'),
    // @ts-expect-error there is no result
    cheat('f() returns (uint256)', '', () => {}),
    // @ts-expect-error the signature declares no result
    cheat('g()', '', () => 1n),
    // @ts-expect-error the results are in the wrong order
    cheat('h() returns (bool, string)', '', () => ['text', true]),
    // @ts-expect-error text is not hex
    cheat('i() returns (bytes)', '', () => 'text'),
    // @ts-expect-error the array is too short
    cheat('j() returns (bool[2])', '', () => [true]),
    // @ts-expect-error a member is missing
    cheat('k() returns ((bool a, bool b))', '', () => ({ a: true })),
    // @ts-expect-error a nested member has the wrong type
    cheat('l(Order o) returns (Order)', '', (_, [o]) => ({ ...o, range: { low: 1, high: '2' } })),
  ],
})
