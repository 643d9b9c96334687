import { expect } from 'chai'
import { network } from 'cheatvm/hardhat'

const { ethers, networkHelpers, cheats } = await network.create()
const [alice] = await ethers.getSigners()

async function deployVault() {
  const vault = await ethers.deployContract('Vault')
  await vault.deposit({ value: 100n })
  return vault
}

it('pays out after a day', async () => {
  const vault = await networkHelpers.loadFixture(deployVault)
  await expect(vault.withdraw()).to.be.revertedWithCustomError(vault, 'Locked')
  await networkHelpers.time.increase(86_400)
  await cheats.expectCall(alice.address, '0x')
  await expect(vault.withdraw()).to.changeEtherBalance(ethers, alice, 100n)
})
