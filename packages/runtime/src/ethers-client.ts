import {
  AbiCoder,
  BaseContract,
  BrowserProvider,
  type Contract,
  ContractFactory,
  type Interface,
  type JsonRpcPayload,
  type JsonRpcSigner,
  keccak256,
  type Network,
  type Overrides,
  resolveAddress,
  type TransactionRequest,
} from 'ethers'
import type { ContractDetails } from '#compiler'
import { keccak256 as fastKeccak256, mismatch } from '#evm'
import { interfaceOf } from './ethers-interface.ts'
import { DirectSigner } from './ethers-signer.ts'
import { inheritRun } from './explain/stacks.ts'
import type { RpcError } from './rpc/errors.ts'
import type { Requests } from './rpc/provider.ts'

export { DirectSigner, interfaceOf }

const POLLING_MILLISECONDS = 50

// ethers hashes an address each time that it meets one, which took a seventh of a transaction.
try {
  keccak256.register(fastKeccak256)
} catch {
  // The program has locked ethers' own.
}

/** A BrowserProvider without the cache and the timers that only suit a remote node. */
export class DirectProvider extends BrowserProvider {
  private readonly source: Requests
  private network: Network | undefined
  /** Whether the node's errors become those of ethers, such as CALL_EXCEPTION. */
  private readonly translatesErrors: boolean
  private readonly networkName: string

  constructor(source: Requests, { translatesErrors = true, networkName = '' } = {}) {
    super(source, 'any', { cacheTimeout: -1 })
    this.source = source
    this.translatesErrors = translatesErrors
    this.networkName = networkName
    this.pollingInterval = POLLING_MILLISECONDS
    this._start()
  }

  /** ethers asks for it with every request, and would build it anew each time. */
  override async getNetwork(): Promise<Network> {
    const chainId = BigInt(await this.send('eth_chainId', []))
    if (this.network?.chainId === chainId) return this.network
    // After a change, ethers announces it and still gives the old network once.
    await super.getNetwork()
    this.network = await super.getNetwork()
    this.network.name = this.networkName || this.network.name
    return this.network
  }

  override async send(
    method: string,
    params: JsonRpcPayload['params'],
  ): ReturnType<Requests['request']> {
    try {
      return await this.source.request({ method, params })
    } catch (error) {
      throw this.translate({ jsonrpc: '2.0', id: 0, method, params }, error as RpcError)
    }
  }

  override async getSigner(account: number | string = 0): Promise<DirectSigner> {
    const { address } =
      typeof account === 'number' ? await super.getSigner(account) : { address: account }
    return new DirectSigner(this, address)
  }

  private translate(payload: JsonRpcPayload, error: RpcError): unknown {
    const { code, message, data } = error
    if ('cause' in error) return error.cause
    if (!this.translatesErrors) return error
    if (data === undefined) return this.getRpcError(payload, { id: 0, error: { code, message } })
    const action = payload.method.startsWith('eth_send') ? 'sendTransaction' : 'call'
    const [request] = payload.params as [TransactionRequest]
    const { to, from, data: input } = request as Record<string, string | undefined>
    const exception = AbiCoder.getBuiltinCallException(action, { to, from, data: input }, data)
    inheritRun(exception, error)
    // Ours names the project's custom errors.
    return Object.assign(exception, { message })
  }
}

/** ethers would take the overrides for an argument that is missing. */
function checkConstructorArguments({ deploy }: Interface, args: unknown): void {
  if (Array.isArray(args) && args.length === deploy.inputs.length) return
  const types = deploy.inputs.map((input) => input.format('full')).join(', ')
  throw mismatch('args', `an array of the constructor's arguments (${types})`, args)
}

export async function deployContract(
  { abi, creation }: ContractDetails,
  args: readonly unknown[],
  overrides: Overrides,
  getSigner: (account?: string) => Promise<JsonRpcSigner>,
): Promise<Contract> {
  const signer = await getSigner(overrides.from ? await resolveAddress(overrides.from) : undefined)
  const factory = new ContractFactory(interfaceOf(abi), creation.bytes, signer)
  checkConstructorArguments(factory.interface, args)
  const response = await signer.sendTransaction(
    await factory.getDeployTransaction(...args, overrides),
  )
  // ethers would derive the address from the sender, which is wrong under a prank.
  const receipt = await response.wait()
  const address = receipt?.contractAddress as string
  return new BaseContract(address, factory.interface, signer, response) as Contract
}
