import { expect, use } from 'chai'
import { createRuntime } from 'cheatvm'
import { matchers } from 'cheatvm/chai'
import { oracle } from '../extensions/oracle.ts'

use(matchers)

const runtime = await createRuntime({ cheatcodes: [oracle] })
const [alice, bob] = runtime.accounts

const funded = runtime.fixture(async () => {
  const vault = await runtime.deploy('Vault')
  await vault.deposit({ value: 100n })
  return vault
})

describe('Vault, with ethers', () => {
  it('is locked for a day', async () => {
    const vault = await funded()
    await expect(vault.withdraw()).to.be.revertedWithCustomError(vault, 'Locked').withArgs(86_401n)

    await runtime.cheats.warp(86_401n)
    await expect(vault.withdraw())
      .to.emit(vault, 'Withdrawn')
      .withArgs(alice, 100n)
      .and.changeEtherBalance(alice, 100n)
  })

  it('takes a deposit from anyone', async () => {
    const vault = await funded()
    const cents = await runtime.cheats.price('ETH')
    await runtime.cheats.prank(bob)
    await vault.deposit({ value: cents })
    expect(await vault.balanceOf(bob)).to.equal(312_050n)
    await expect(vault.deposit()).to.be.revertedWith('nothing to deposit')
  })
})
