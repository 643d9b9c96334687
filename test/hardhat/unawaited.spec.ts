import { expect } from 'chai'
import { network } from 'cheatvm/hardhat'

const { ethers } = await network.create()
const probe = await ethers.deployContract('Probe')

describe('without await', () => {
  it('holds', () => void expect(probe.record()).to.emit(probe, 'Seen'))

  it('does not hold', () => void expect(probe.record()).to.revert(ethers))

  it('goes on from an awaited link', async () => {
    const first = expect(probe.record()).to.emit(probe, 'Seen')
    await first
    first.and.revert(ethers)
  })

  it('has one hook after it, though two files have a chain', function () {
    const { parent } = this.test.parent
    expect(parent.getHooks('afterEach')).to.have.length(1)
  })
})
