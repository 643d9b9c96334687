import { createAddressFromString } from '@ethereumjs/util'
import { createVM } from '@ethereumjs/vm'
import { expect } from 'chai'
import { attach } from 'cheatvm'
import { getBytes, Interface } from 'ethers'

const cheats = new Interface(['function deal(address account, uint256 balance)'])
const CHEATS = createAddressFromString('0x7110000000000000000000000000000000000000')
const USER = '0x000000000000000000000000000000000000beef'

describe('attach', () => {
  it('gives a plain VM the cheatcodes, until it is detached', async () => {
    const vm = await createVM()
    const deal = (balance: bigint) =>
      vm.evm.runCall({
        to: CHEATS,
        data: getBytes(cheats.encodeFunctionData('deal', [USER, balance])),
      })

    const { detach } = await attach(vm, { backend: 'interceptor' })
    await deal(5n)
    await detach()
    await deal(6n)

    const account = await vm.stateManager.getAccount(createAddressFromString(USER))
    expect(account?.balance).to.equal(5n)
  })
})
