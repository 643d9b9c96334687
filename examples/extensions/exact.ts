import { defineCheatcodes } from 'cheatvm'
import { sqrt } from './sqrt.js'

export const exact = defineCheatcodes({
  name: 'exact',
  cheats: (cheat) => [
    cheat('sqrt(uint256 value) pure returns (uint256 root)', 'Rounds down.', (_, [value]) =>
      sqrt(value),
    ),
  ],
})
