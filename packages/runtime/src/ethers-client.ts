import {
  AbiCoder,
  BaseContract,
  BrowserProvider,
  type Contract,
  ContractFactory,
  type InterfaceAbi,
  isHexString,
  type JsonRpcPayload,
  JsonRpcSigner,
  type Overrides,
  type Provider,
  resolveAddress,
  type Signer,
  type TransactionRequest,
  type TransactionResponse,
} from 'ethers'
import type { ContractDetails } from '#compiler'
import { mismatch } from '#evm'
import { inheritRun } from './explain/stacks.ts'
import type { RpcError } from './rpc/errors.ts'
import type { Requests } from './rpc/provider.ts'

const POLLING_MILLISECONDS = 50

/** A BrowserProvider without the cache and the timers that only suit a remote node. */
export class DirectProvider extends BrowserProvider {
  private readonly source: Requests
  /** Whether the node's errors become those of ethers, such as CALL_EXCEPTION. */
  private readonly translatesErrors: boolean

  constructor(source: Requests, { translatesErrors = true } = {}) {
    super(source, 'any', { cacheTimeout: -1 })
    this.source = source
    this.translatesErrors = translatesErrors
    this.pollingInterval = POLLING_MILLISECONDS
    this._start()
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

/** Leaves the gas limit to the node, so that a transaction runs once and hooks see it once. */
export class DirectSigner extends JsonRpcSigner {
  override connect(provider: Provider | null): Signer {
    return provider instanceof DirectProvider
      ? new DirectSigner(provider, this.address)
      : super.connect(provider)
  }

  override async sendUncheckedTransaction(transaction: TransactionRequest): Promise<string> {
    return this.provider.send('eth_sendTransaction', [await this.toRequest(transaction)])
  }

  override async sendTransaction(transaction: TransactionRequest): Promise<TransactionResponse> {
    const { provider } = this
    const hash = await this.sendUncheckedTransaction(transaction)
    const sent = await provider.send('eth_getTransactionByHash', [hash])
    // ethers does not read the network here.
    const response = provider._wrapTransactionResponse(sent as never, undefined as never)
    return response.isMined()
      ? response
      : response.replaceableTransaction(await provider.getBlockNumber())
  }

  override async call(transaction: TransactionRequest): Promise<string> {
    if (transaction.blockTag != null || transaction.enableCcipRead) return super.call(transaction)
    return this.provider.send('eth_call', [await this.toRequest(transaction), 'latest'])
  }

  /** ethers would check the chain id, and work out each address's checksum several times. */
  private async toRequest(transaction: TransactionRequest): Promise<object> {
    const { to, data, ...others } = transaction
    const isPlain =
      typeof data === 'string' && isHexString(to, 20) && Object.keys(others).length === 0
    if (isPlain) return { from: this.address, to, data }
    return this.provider.getRpcTransaction(await this.populateCall(transaction))
  }
}

export async function deployContract(
  { abi, creation }: ContractDetails,
  args: readonly unknown[],
  overrides: Overrides,
  getSigner: (account?: string) => Promise<JsonRpcSigner>,
): Promise<Contract> {
  const signer = await getSigner(overrides.from ? await resolveAddress(overrides.from) : undefined)
  const factory = new ContractFactory(abi as InterfaceAbi, creation.bytes, signer)
  const { inputs } = factory.interface.deploy
  if (!Array.isArray(args) || args.length !== inputs.length) {
    const types = inputs.map((input) => input.format('full')).join(', ')
    throw mismatch('args', `an array of the constructor's arguments (${types})`, args)
  }
  const response = await signer.sendTransaction(
    await factory.getDeployTransaction(...args, overrides),
  )
  // ethers would derive the address from the sender, which is wrong under a prank.
  const receipt = await response.wait()
  const address = receipt?.contractAddress as string
  return new BaseContract(address, factory.interface, signer, response) as Contract
}
