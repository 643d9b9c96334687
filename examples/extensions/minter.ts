import { definePrecompile } from 'cheatvm'

const CAP = 1000n * 10n ** 18n
const MINTED_SLOT = 0n

/** Mints the chain's native coin, up to a cap. */
export const minter = definePrecompile({
  name: 'minter',
  address: '0x0000000000000000000000000000000000000401',
  gas: 100n,
  events: ['Minted(address indexed to, uint256 amount)'],
  errors: ['OverCap(uint256 left)'],
  functions: (declare) => [
    declare(
      'minted() view returns (uint256 total)',
      'Reads what has been minted.',
      ({ call, world }) => world.storage(call.target, MINTED_SLOT),
    ),
    declare(
      'mint(address to, uint256 amount)',
      'Gives an account new coins.',
      ({ call, world, useGas, emit, error }, [to, amount]) => {
        const total = world.storage(call.target, MINTED_SLOT)
        const balance = world.balance(to)
        useGas(balance === 0n ? 25_000n : 5_000n)
        if (total + amount > CAP) throw error('OverCap', [CAP - total])
        world.setStorage(call.target, MINTED_SLOT, total + amount)
        world.setBalance(to, balance + amount)
        emit('Minted', [to, amount])
      },
    ),
  ],
})
