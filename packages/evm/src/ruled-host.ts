import type { Backend } from './backends/service.ts'
import type { Engine, EngineContext } from './engine/engine.ts'
import { bscP256Price } from './fork/chain-rules.ts'
import { type Hardfork, type OpStackUpgrade, opStackBase } from './hardfork.ts'
import { Host } from './host.ts'
import { type Network, usePrecompiles } from './precompiles/standard.ts'

/** A host that chooses its own hardfork and precompiles, where an attached one has the user's. */
export abstract class RuledHost extends Host {
  private network: Network = { opStack: undefined, p256Price: undefined }
  private evmVersion: Hardfork
  /** That of the running transaction, which differs if it has begun under another hardfork. */
  private precompileVersion: Hardfork
  private presentHardfork: Hardfork

  constructor(engine: Engine, context: EngineContext, backend: Backend, hardfork: Hardfork) {
    super(engine, context, backend)
    this.evmVersion = hardfork
    this.precompileVersion = hardfork
    this.presentHardfork = hardfork
  }

  /** Takes up the OP Stack's rules. Do so before any `mark`. */
  followOpStack(newest: OpStackUpgrade): void {
    this.network = { ...this.network, opStack: newest }
    this.hardfork = this.evmVersion
    this.refresh()
  }

  /** Gives BSC's P-256 precompile to each transaction that begins with one of its chain ids. */
  followBsc(): void {
    this.isolation.onBegin = () => {
      const outer = this.network.p256Price
      this.priceP256(bscP256Price(this.world.block))
      return () => this.priceP256(outer)
    }
  }

  /** Sets the configured hardfork, which no mark saves. A transaction keeps the precompiles that it begins with. */
  usePrecompilesOf(evmVersion: Hardfork): void {
    if (evmVersion === this.evmVersion) return
    this.evmVersion = evmVersion
    this.precompileVersion = evmVersion
    this.refresh()
  }

  override get hardfork(): Hardfork {
    return this.presentHardfork
  }

  override set hardfork(name: Hardfork) {
    const rules = this.rulesOf(name)
    if (rules === this.presentHardfork) return
    this.presentHardfork = rules
    this.takeUp(rules)
  }

  protected get configuredHardfork(): Hardfork {
    return this.rulesOf(this.evmVersion)
  }

  protected override refresh(): void {
    usePrecompiles(this.engine.evm, this.precompileVersion, this.network, this.context)
    super.refresh()
  }

  protected override beginUnder(hardfork: Hardfork | undefined): Hardfork | undefined {
    const outer = super.beginUnder(hardfork)
    if (hardfork === outer) return outer
    const isConfigured = !hardfork || hardfork === this.configuredHardfork
    const version = isConfigured ? this.evmVersion : hardfork
    if (version !== this.precompileVersion) {
      this.precompileVersion = version
      this.refresh()
    }
    return outer
  }

  protected returnTo(hardfork: Hardfork): void {
    this.hardfork = hardfork
    this.hardforkSource = 'configured'
  }

  private rulesOf(evmVersion: Hardfork): Hardfork {
    const { opStack } = this.network
    return opStack ? opStackBase(evmVersion, opStack) : evmVersion
  }

  private priceP256(p256Price: Network['p256Price']): void {
    if (p256Price === this.network.p256Price) return
    this.network = { ...this.network, p256Price }
    this.refresh()
  }
}
