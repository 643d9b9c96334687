/** An endpoint has failed. It ends the test: no contract may take it for a revert or for empty state. */
export class ForkError extends Error {
  override readonly name = 'ForkError'
}

/** The node has answered with a JSON-RPC error. */
export class RpcRefusal extends ForkError {
  readonly code: number
  readonly reason: string

  constructor(method: string, code: number, reason: string) {
    const isPruned =
      /missing trie node|historical state|pruned history|state.* (not available|pruned|unavailable)|archive|distance to target/i.test(
        reason,
      )
    const remedy = isPruned
      ? '. The node no longer has the state of that block: an archive node is needed'
      : ''
    super(`${method} failed: the RPC endpoint answered with error ${code}: ${reason}${remedy}`)
    this.code = code
    this.reason = reason
  }
}
