import { DEFAULT_SENDER } from '#cheatcodes'
import { type Build, type Contract, LIBRARY_DEPLOYER } from '#compiler'
import {
  type Address,
  createAddress,
  MAX_BALANCE,
  type Mark,
  type MaybePromise,
  type TransactionResult,
  whenLoaded,
} from '#evm'
import { installCreate2Deployer } from '#project'
import type { Executor } from './executor.ts'

/**
 * Deploys the libraries and then the test contract, in forge's order and with its balances,
 * which constructors can see. Returns the last deployment: the contract's, or a library's that
 * failed.
 */
export async function deploy(
  executor: Executor,
  build: Build,
  contract: Contract,
): Promise<{ result: TransactionResult; start: Mark; isLibrary: boolean }> {
  const { world, forks } = executor.chain
  const { sender, initialBalance } = executor.config
  const deployers: Address[] = [sender, DEFAULT_SENDER, LIBRARY_DEPLOYER]
  const fundDeployers = (balance: bigint): MaybePromise<void> =>
    whenLoaded(() => {
      for (const deployer of deployers) world.setBalance(deployer, balance)
    })
  await fundDeployers(MAX_BALANCE)
  world.setNonce(sender, 1n)

  for (const library of build.libraries) {
    const code = build.details(library.contract).creation.bytes
    forks.setPersistent(createAddress(LIBRARY_DEPLOYER, world.nonce(LIBRARY_DEPLOYER)))
    const start = executor.chain.mark()
    const result = await executor.deploy(code, LIBRARY_DEPLOYER)
    if (result.status !== 'success') return { result, start, isLibrary: true }
  }

  executor.target = createAddress(sender, world.nonce(sender))
  forks.setPersistent(executor.target)
  await whenLoaded(() => world.setBalance(executor.target, initialBalance))
  const { chainId } = world.block
  const start = executor.chain.mark()
  const result = await executor.deploy(build.details(contract).creation.bytes, sender)
  // forge keeps a constructor's other block values, but only `setUp` can change the chain.
  world.block.chainId = chainId
  // The constructor may have selected a fork.
  await fundDeployers(initialBalance)
  await whenLoaded(() => installCreate2Deployer(world))
  return { result, start, isLibrary: false }
}
