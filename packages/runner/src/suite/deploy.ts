import { DEFAULT_CREATE2_DEPLOYER, DEFAULT_SENDER, recordDeployment } from '#cheatcodes'
import { type Build, type Contract, LIBRARY_DEPLOYER, type Library } from '#compiler'
import {
  type Address,
  andFinally,
  createAddress,
  fromHex,
  MAX_BALANCE,
  type Mark,
  type MaybePromise,
  type TransactionResult,
  toWordHex,
  whenLoaded,
} from '#evm'
import { installCreate2Deployer, linkedLibraries, type SaltedLibrary } from '#project'
import type { Executor } from './executor.ts'

function deployLibrary(
  executor: Executor,
  build: Build,
  library: Library | SaltedLibrary,
): MaybePromise<TransactionResult> {
  const { chain } = executor
  const code = build.details(library.contract).creation.bytes
  if ('salt' in library) {
    const data = Buffer.concat([fromHex(toWordHex(library.salt)), code])
    // No test may take the factory's call for its own last call.
    const forget = chain.saveRecentCalls()
    return andFinally(() => executor.send(LIBRARY_DEPLOYER, DEFAULT_CREATE2_DEPLOYER, data), forget)
  }
  chain.forks.setPersistent(createAddress(LIBRARY_DEPLOYER, chain.world.nonce(LIBRARY_DEPLOYER)))
  return executor.deploy(code, LIBRARY_DEPLOYER)
}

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

  const { cheats } = executor
  const recorded = cheats.settings.rules.recordsLinkedLibraries
    ? linkedLibraries(build, contract)
    : []
  for (const library of build.libraries) {
    if ('salt' in library) {
      forks.setPersistent(library.address)
      // A fork may have it already, and so may a library with the same code.
      if ((await whenLoaded(() => world.code(library.address))).length > 0) continue
      await whenLoaded(() => installCreate2Deployer(executor.chain))
    }
    const start = executor.chain.mark()
    const stopRecording = recorded.includes(library.address) ? recordDeployment(cheats) : undefined
    const result = await deployLibrary(executor, build, library)
    stopRecording?.()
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
  await whenLoaded(() => installCreate2Deployer(executor.chain))
  return { result, start, isLibrary: false }
}
