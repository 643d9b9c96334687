import { expect } from 'chai'
import { createRuntime } from 'cheatvm'
import { type Address, createWalletClient, custom, parseAbi, publicActions } from 'viem'
import { foundry } from 'viem/chains'

const abi = parseAbi([
  'function deposit() payable',
  'function withdraw()',
  'event Withdrawn(address indexed owner, uint256 amount)',
  'error Locked(uint256 until)',
])

describe('Vault, with viem', () => {
  it('is locked for a day', async () => {
    const runtime = await createRuntime()
    const client = createWalletClient({
      account: runtime.accounts[0],
      chain: foundry,
      transport: custom(runtime.provider),
    }).extend(publicActions)
    const address = (await runtime.deploy('Vault')).target as Address

    await client.writeContract({ abi, address, functionName: 'deposit', value: 100n })
    const withdraw = () => client.writeContract({ abi, address, functionName: 'withdraw' })
    expect(await withdraw().catch(String)).to.include('Locked(uint256 until)')

    await runtime.cheats.warp(86_401n)
    await client.waitForTransactionReceipt({ hash: await withdraw() })
    const [event] = await client.getContractEvents({ abi, address, eventName: 'Withdrawn' })
    expect(event.args).to.deep.equal({ owner: runtime.accounts[0], amount: 100n })
  })
})
