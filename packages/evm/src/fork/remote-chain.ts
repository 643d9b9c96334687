import type { Address, Hex } from '../bytes.ts'
import { DiskCache } from './disk-cache.ts'
import { ForkError } from './errors.ts'
import type { Heads } from './heads.ts'
import { RemoteState } from './remote-state.ts'
import { blockValuesOf, bytes, object, quantity, type RpcObject, toQuantity } from './replies.ts'
import { type Endpoint, RpcClient } from './rpc-client.ts'

const ACCOUNT_METHODS = ['eth_getBalance', 'eth_getTransactionCount', 'eth_getCode'] as const
/** Not in the specification, but anvil and reth give a whole account for it. */
const WHOLE_ACCOUNT = 'eth_getAccountInfo'

export interface RemoteOptions {
  /** Where state at a pinned block is kept from run to run. Undefined keeps nothing. */
  cacheDirectory: string | undefined
  heads: Heads
  /** What contracts read in place of the chain's own id. */
  chainId: bigint | undefined
}

interface RemoteAccount {
  balance: bigint
  nonce: bigint
  code: Hex
}

/** The chain behind one endpoint. It asks for nothing twice. */
export class RemoteChain {
  readonly client: RpcClient
  private readonly url: string
  private readonly options: RemoteOptions
  private readonly answers = new Map<string, Promise<unknown>>()
  private givesWholeAccounts: boolean | undefined

  constructor(endpoint: Endpoint, options: RemoteOptions) {
    this.client = new RpcClient(endpoint)
    this.url = endpoint.url
    this.options = options
  }

  /** Without a number, the block that was the latest when the run first asked. */
  async stateAt(pinned: bigint | undefined): Promise<RemoteState> {
    const [chainId, number] = await Promise.all([
      this.chainId(),
      pinned ?? this.head(),
      pinned === undefined || this.header(pinned),
    ])
    return this.once(`state ${pinned ?? 'at the head'}`, async () => {
      const header = await this.header(number)
      if (!header) {
        throw new ForkError(
          `eth_getBlockByNumber failed: the RPC endpoint has no block ${number}. Check the number, and that the node has caught up`,
        )
      }
      // A development node can change the state of its latest block without mining another.
      const cacheDirectory = pinned === undefined ? undefined : this.options.cacheDirectory
      const hash = bytes('eth_getBlockByNumber', header.hash)
      const disk =
        cacheDirectory === undefined
          ? undefined
          : new DiskCache(cacheDirectory, chainId, number, hash)
      const block = blockValuesOf(header, chainId)
      block.chainId = this.options.chainId ?? chainId
      return new RemoteState(this, number, block, disk)
    })
  }

  header(number: bigint): Promise<RpcObject | undefined> {
    return this.lookUp('eth_getBlockByNumber', [toQuantity(number), false])
  }

  blockWithTransactions(number: bigint): Promise<RpcObject | undefined> {
    return this.lookUp('eth_getBlockByNumber', [toQuantity(number), true])
  }

  transaction(hash: Hex): Promise<RpcObject | undefined> {
    return this.lookUp('eth_getTransactionByHash', [hash])
  }

  gasPrice(): Promise<bigint> {
    return this.once('gas price', () => this.quantityOf('eth_gasPrice'))
  }

  async account(address: Address, number: bigint): Promise<RemoteAccount> {
    const params = [address, toQuantity(number)]
    if (this.givesWholeAccounts) {
      const { balance, nonce, code } = object(
        WHOLE_ACCOUNT,
        await this.client.request(WHOLE_ACCOUNT, params),
      )
      return {
        balance: quantity(WHOLE_ACCOUNT, balance),
        nonce: quantity(WHOLE_ACCOUNT, nonce),
        code: bytes(WHOLE_ACCOUNT, code),
      }
    }
    const isProbing = this.givesWholeAccounts === undefined
    this.givesWholeAccounts = false
    const methods = isProbing ? [...ACCOUNT_METHODS, WHOLE_ACCOUNT] : ACCOUNT_METHODS
    const [balance, nonce, code, whole] = await this.client.requestAll(
      methods.map((method) => ({ method, params })),
    )
    if (isProbing) this.givesWholeAccounts = (whole as RpcObject | null)?.balance === balance
    return {
      balance: quantity('eth_getBalance', balance),
      nonce: quantity('eth_getTransactionCount', nonce),
      code: bytes('eth_getCode', code),
    }
  }

  private chainId(): Promise<bigint> {
    return this.once('chain id', () => this.quantityOf('eth_chainId'))
  }

  private head(): Promise<bigint> {
    const { heads } = this.options
    return this.once(
      'head',
      async () =>
        heads.get(this.url) ?? heads.agree(this.url, await this.quantityOf('eth_blockNumber')),
    )
  }

  private async quantityOf(method: string): Promise<bigint> {
    return quantity(method, await this.client.request(method, []))
  }

  private lookUp(method: string, params: readonly unknown[]): Promise<RpcObject | undefined> {
    return this.once(`${method} ${params.join()}`, async () => {
      const result = await this.client.request(method, params)
      return result === null ? undefined : object(method, result)
    })
  }

  /** Remembers an answer, but neither a failure nor an absence. */
  private once<Result>(key: string, ask: () => Promise<Result>): Promise<Result> {
    const known = this.answers.get(key)
    if (known) return known as Promise<Result>
    const answer = ask()
    this.answers.set(key, answer)
    const forget = (): boolean => this.answers.delete(key)
    answer.then((result) => result === undefined && forget(), forget)
    return answer
  }
}

/** The chains that one thread has reached, by URL. */
export class RemoteChains {
  private readonly options: RemoteOptions
  private readonly chains = new Map<string, RemoteChain>()

  constructor(options: RemoteOptions) {
    this.options = options
  }

  at(endpoint: Endpoint): RemoteChain {
    const key = [endpoint.url, ...(endpoint.headers ?? [])].join('\n')
    const chain = this.chains.get(key) ?? new RemoteChain(endpoint, this.options)
    this.chains.set(key, chain)
    return chain
  }
}
