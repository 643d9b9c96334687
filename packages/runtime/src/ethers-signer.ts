import {
  type Authorization,
  type AuthorizationRequest,
  authorizationify,
  type JsonRpcApiProvider,
  JsonRpcSigner,
  type Provider,
  resolveAddress,
  Signature,
  type Signer,
  type TransactionRequest,
  TransactionResponse,
  toQuantity,
} from 'ethers'
import { checked } from './ethers-interface.ts'

let standInSignature: Signature | undefined

/** What a contract's method sends when it has no overrides. */
function isPlain(request: TransactionRequest): request is { to: string; data: string } {
  const { to, data } = request
  const isHex = typeof to === 'string' && to.startsWith('0x') && to.length === 42
  return isHex && typeof data === 'string' && Object.keys(request).length === 2
}

/**
 * Leaves the gas limit to the node, so that a transaction runs once and hooks see it once. A plain
 * request skips ethers' copying and checking, which takes longer than running it.
 */
export class DirectSigner extends JsonRpcSigner {
  override connect(provider: Provider | null): Signer {
    return provider instanceof this.provider.constructor
      ? new DirectSigner(provider as JsonRpcApiProvider, this.address)
      : super.connect(provider)
  }

  override async call(request: TransactionRequest): Promise<string> {
    if (request.blockTag != null || request.enableCcipRead) return super.call(request)
    return this.provider.send('eth_call', [await this.fieldsOf(request), 'latest'])
  }

  override async sendUncheckedTransaction(request: TransactionRequest): Promise<string> {
    return this.provider.send('eth_sendTransaction', [await this.fieldsOf(request)])
  }

  override async sendTransaction(request: TransactionRequest): Promise<TransactionResponse> {
    const { provider } = this
    const hash = await this.sendUncheckedTransaction(request)
    const sent = await provider.send('eth_getTransactionByHash', [hash])
    if (!sent) throw new Error(`the transaction ${hash} was undone while it was being sent`)
    if (isPlain(request) && sent.type === '0x2' && sent.blockHash) return this.plainResponse(sent)
    const response = provider._wrapTransactionResponse(sent, await provider.getNetwork())
    return sent.blockHash
      ? response
      : response.replaceableTransaction(await provider.getBlockNumber())
  }

  /** Signs a delegation (EIP-7702). No standard method of JSON-RPC does. */
  override async authorize(request: AuthorizationRequest): Promise<Authorization> {
    const address = await resolveAddress(request.address, this)
    const { chainId, nonce } = await this.populateAuthorization(request)
    const fields = { address, chainId: toQuantity(chainId ?? 0), nonce: toQuantity(nonce ?? 0) }
    const signature = await this.provider.send('cheatvm_signAuthorization', [this.address, fields])
    return authorizationify({ ...fields, signature })
  }

  private async fieldsOf(request: TransactionRequest): Promise<object> {
    if (isPlain(request)) return { from: this.address, to: checked(request.to), data: request.data }
    return this.provider.getRpcTransaction(await this.populateCall(request))
  }

  private plainResponse(sent: Record<string, string>): TransactionResponse {
    const { hash = '', blockHash = '', input = '', to = '' } = sent
    const quantity = (name: string): bigint => BigInt(sent[name] as string)
    standInSignature ??= Signature.from(sent as never)
    const fields = {
      hash,
      blockHash,
      blockNumber: Number(sent.blockNumber),
      index: Number(sent.transactionIndex),
      type: 2,
      from: this.address,
      to: checked(to),
      nonce: Number(sent.nonce),
      gasLimit: quantity('gas'),
      gasPrice: quantity('gasPrice'),
      maxFeePerGas: quantity('maxFeePerGas'),
      maxPriorityFeePerGas: quantity('maxPriorityFeePerGas'),
      data: input,
      value: 0n,
      chainId: quantity('chainId'),
      signature: standInSignature.clone(),
      accessList: [],
      authorizationList: null,
    }
    return new TransactionResponse(fields, this.provider)
  }
}
