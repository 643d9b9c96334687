import { CheatError, defineCheatcodes } from 'cheatvm'

const prices = new Map([['ETH', 312_050n]])

export const oracle = defineCheatcodes({
  name: 'oracle',
  cheats: (cheat) => [
    cheat('price(string symbol) returns (uint256 cents)', 'Looks up a price.', (_, [symbol]) => {
      const cents = prices.get(symbol)
      if (cents === undefined) throw new CheatError(`no price for ${symbol}`)
      return cents
    }),
  ],
})
