import type { Address, Hex } from '../bytes.ts'
import { withChainRules } from './chain-rules.ts'
import { DiskCache } from './disk-cache.ts'
import { ForkError } from './errors.ts'
import { FetchedState } from './fetched-state.ts'
import type { Endpoint } from './http-transport.ts'
import type { RemoteAccount } from './queries.ts'
import { blockValuesOf, bytes, object, quantity, type RpcObject, toQuantity } from './replies.ts'
import { RpcClient } from './rpc-client.ts'

const BLOCK = 'eth_getBlockByNumber'
const ACCOUNT_METHODS = ['eth_getBalance', 'eth_getTransactionCount', 'eth_getCode'] as const
/** Not in the specification, but anvil and reth give a whole account for it. */
const WHOLE_ACCOUNT = 'eth_getAccountInfo'
const DEVELOPMENT_CHAINS = [99n, 1337n, 31337n]
const DEVELOPMENT_CLIENTS = /anvil|hardhat|ganache|testrpc|tenderly|buildbear|tevm|\bedr\b/i

export interface RemoteOptions {
  /** Where state at a pinned block is kept from run to run. Undefined keeps nothing. */
  cacheDirectory?: (url: string, chainId: bigint) => string | undefined
  /** What contracts read in place of the chain's own id. */
  chainId?: bigint
}

export type RemoteState = FetchedState<RemoteChain>

/** The chain behind one endpoint. It remembers what a live chain answers. */
export class RemoteChain {
  readonly client: RpcClient
  private readonly url: string
  private readonly options: RemoteOptions
  private readonly answers = new Map<string, Promise<unknown>>()
  private givesWholeAccounts: boolean | undefined = undefined

  constructor(endpoint: Endpoint, options: RemoteOptions) {
    this.client = new RpcClient(endpoint)
    this.url = endpoint.url
    this.options = options
  }

  /** Without a number, at the block that is the latest now. `isPinned` lets the disk cache keep it. */
  async stateAt(wanted: bigint | undefined, isPinned = wanted !== undefined): Promise<RemoteState> {
    const [chainId, header] = await Promise.all([
      this.chainId(),
      wanted === undefined ? this.ask(BLOCK, ['latest', false]) : this.header(wanted),
    ])
    if (!header) {
      throw new ForkError(
        `${BLOCK} failed: the RPC endpoint has no block ${wanted ?? 'at all'}. Check the number, and that the node has caught up`,
      )
    }
    const number = wanted ?? quantity(BLOCK, header.number)
    const hash = bytes(BLOCK, header.hash)
    return this.onceIfLive(`state ${number} ${hash} ${isPinned}`, async () => {
      const directory = isPinned ? this.options.cacheDirectory?.(this.url, chainId) : undefined
      // A development node that passes for a live one still changes only its latest block.
      const isFinal =
        directory && (await this.identity()).isLive && number < (await this.latestNumber())
      const disk = isFinal ? new DiskCache(directory, this.url, chainId, number, hash) : undefined
      const block = withChainRules(blockValuesOf(header, this.options.chainId ?? chainId), header)
      return new FetchedState<RemoteChain>(this, number, block, disk)
    })
  }

  latestNumber(): Promise<bigint> {
    return this.quantityOf('eth_blockNumber')
  }

  header(number: bigint): Promise<RpcObject | undefined> {
    return this.lookUp(BLOCK, [toQuantity(number), false])
  }

  blockWithTransactions(number: bigint): Promise<RpcObject | undefined> {
    return this.lookUp(BLOCK, [toQuantity(number), true])
  }

  transaction(hash: Hex): Promise<RpcObject | undefined> {
    return this.lookUp('eth_getTransactionByHash', [hash])
  }

  gasPrice(): Promise<bigint> {
    return this.quantityOf('eth_gasPrice')
  }

  async account(address: Address, number: bigint): Promise<RemoteAccount> {
    const params = [address, toQuantity(number)]
    const askForWhole = async (): Promise<unknown[] | undefined> => {
      const whole = (await this.client.requestOptional(WHOLE_ACCOUNT, params)) as RpcObject | null
      return whole ? [whole.balance, whole.nonce, whole.code] : undefined
    }
    const probe = this.givesWholeAccounts === undefined ? askForWhole() : undefined
    this.givesWholeAccounts ??= false
    const [balance, nonce, code] =
      (this.givesWholeAccounts && (await askForWhole())) ||
      (await this.client.requestAll(ACCOUNT_METHODS, params))
    if (probe) this.givesWholeAccounts = String(await probe) === String([balance, nonce, code])
    return {
      balance: quantity('eth_getBalance', balance),
      nonce: quantity('eth_getTransactionCount', nonce),
      code: bytes('eth_getCode', code),
    }
  }

  async chainId(): Promise<bigint> {
    const { chainId, isLive } = await this.identity()
    return isLive ? chainId : this.quantityOf('eth_chainId')
  }

  /** A development node may have any id and address. Its name or its unlocked accounts give it away. */
  private identity(): Promise<{ chainId: bigint; isLive: boolean }> {
    return this.once('identity', async () => {
      const [chainId, name, accounts] = await Promise.all([
        this.quantityOf('eth_chainId'),
        this.client.requestOptional('web3_clientVersion', [], 1),
        this.client.requestOptional('eth_accounts', [], 1),
      ])
      const isDevelopment =
        DEVELOPMENT_CHAINS.includes(chainId) ||
        DEVELOPMENT_CLIENTS.test(String(name)) ||
        (Array.isArray(accounts) && accounts.length > 0)
      return { chainId, isLive: !isDevelopment }
    })
  }

  private async quantityOf(method: string): Promise<bigint> {
    return quantity(method, await this.client.request(method, []))
  }

  private async ask(method: string, params: readonly unknown[]): Promise<RpcObject | undefined> {
    const result = await this.client.request(method, params)
    return result === null ? undefined : object(method, result)
  }

  private lookUp(method: string, params: readonly unknown[]): Promise<RpcObject | undefined> {
    return this.onceIfLive(`${method} ${params.join()}`, () => this.ask(method, params))
  }

  /** A development node's state and blocks can be rewritten at any time, under the same hashes. */
  private async onceIfLive<Result>(key: string, ask: () => Promise<Result>): Promise<Result> {
    return (await this.identity()).isLive ? this.once(key, ask) : ask()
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

  constructor(options: RemoteOptions = {}) {
    this.options = options
  }

  at(endpoint: Endpoint): RemoteChain {
    const key = [endpoint.url, ...(endpoint.headers ?? [])].join('\n')
    const chain = this.chains.get(key) ?? new RemoteChain(endpoint, this.options)
    this.chains.set(key, chain)
    return chain
  }
}
