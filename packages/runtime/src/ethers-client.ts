import {
  AbiCoder,
  BaseContract,
  BrowserProvider,
  type Contract,
  ContractFactory,
  type InterfaceAbi,
  type JsonRpcPayload,
  JsonRpcSigner,
  type Overrides,
  resolveAddress,
  type TransactionRequest,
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

  constructor(source: Requests) {
    super(source, 'any', { cacheTimeout: -1 })
    this.source = source
    this.pollingInterval = POLLING_MILLISECONDS
    this._start()
  }

  override async send(method: string, params: JsonRpcPayload['params']): Promise<unknown> {
    try {
      return await this.source.request({ method, params })
    } catch (error) {
      throw this.translate({ jsonrpc: '2.0', id: 0, method, params }, error as RpcError)
    }
  }

  private translate(payload: JsonRpcPayload, error: RpcError): unknown {
    const { code, message, data } = error
    if ('cause' in error) return error.cause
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
  override async sendUncheckedTransaction(transaction: TransactionRequest): Promise<string> {
    const request = this.provider.getRpcTransaction(await this.populateCall(transaction))
    return this.provider.send('eth_sendTransaction', [request])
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
