/** An endpoint has failed. It ends the test: no contract may take it for a revert or for empty state. */
export class ForkError extends Error {
  override readonly name = 'ForkError'
  /** Its frames would all be cheatvm's, and the fault is not. */
  override stack = String(this)
}

const PRUNED =
  /missing trie node|historical state|pruned history|state.* (not available|pruned|unavailable)|archive|distance to target/i

/** The node has answered with a JSON-RPC error. */
export class RpcRefusal extends ForkError {
  readonly code: number
  readonly reason: string

  constructor(method: string, code: number, reason: string, remedy = '') {
    const advice = PRUNED.test(reason)
      ? '. The node no longer has the state of that block: an archive node is needed'
      : remedy
    super(`${method} failed: the RPC endpoint answered with error ${code}: ${reason}${advice}`)
    this.code = code
    this.reason = reason
  }
}

/** A fault that another try may not meet. */
export class PassingFault extends ForkError {
  readonly pauseMilliseconds: number

  constructor(message: string, pauseMilliseconds = 0) {
    super(message)
    this.pauseMilliseconds = pauseMilliseconds
  }
}
