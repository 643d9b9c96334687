import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { Inspection } from '#analysis'
import {
  checkCheatcodes,
  DEFAULT_HANDLER_TIMEOUT_SECONDS,
  type Dispatcher,
  dropWaitingCheats,
  installCheatcodes,
} from '#cheatcodes'
import { type Build, type Config, compile, loadConfig } from '#compiler'
import { type Address, attachHost, type Host, NO_BYTES, type World } from '#evm'
import { type CheatvmConfig, checkSettings } from '#project'
import { Expectations } from './expectations.ts'
import { NO_BUILD } from './explain/explainer.ts'
import { RuntimeInspectors } from './inspectors.ts'
import { setLooseEnd } from './loose-ends.ts'
import { hookIntoMocha } from './test-hooks.ts'
import { untimed } from './untimed.ts'

export interface AttachOptions extends Omit<CheatvmConfig, 'engine'> {
  /** The project whose contracts inspectors know. By default, the nearest folder with a foundry.toml. */
  root?: string | URL
  /**
   * Lets a handler or hook be undone and run again when it reads state that must be awaited, as that
   * of an `RPCStateManager` must. Its effects outside the EVM then repeat. Such a read fails by default.
   */
  rerunsHandlers?: boolean
}

export interface Attachment {
  /** Takes the cheatcodes off again. What they have written to the state stays. */
  detach(): Promise<void>
  /** What each inspector has reported since this was last called. It is then not printed. */
  takeFindings(): Record<string, unknown[]>
}

/**
 * Throws for an unmet expectation that a transaction to a cheat address has set. One that a
 * contract has set stays a revert, which is how a Solidity test fails.
 */
function watchExpectations(host: Host, dispatcher: Dispatcher): void {
  const expectations = new Expectations(dispatcher)
  let isSetFromOutside = false
  let hasThrown = false
  // A hook that throws has its changes undone, so the next transaction drops what was unmet.
  host.inspectors.watch({ enter: () => void (hasThrown && dropWaitingCheats(dispatcher)) })
  host.inspectors.append('expectations', {
    exit(call, outcome) {
      hasThrown = false
      if (call.depth > 0) return undefined
      if (dispatcher.fault) {
        hasThrown = true
        setLooseEnd(expectations, undefined)
        throw dispatcher.fault.error
      }
      hookIntoMocha()
      const unmet = expectations.judge(call, outcome)
      hasThrown = isSetFromOutside && unmet !== undefined
      isSetFromOutside = !hasThrown && expectations.waiting.length > 0
      if (!hasThrown) return void expectations.report()
      setLooseEnd(expectations, undefined)
      throw unmet
    },
  })
}

/** Makes each transaction a request for the inspectors. One that throws takes back their state. */
function watchTransactions(
  host: ReturnType<typeof attachHost>,
  dispatcher: Dispatcher,
  inspectors: RuntimeInspectors,
): void {
  let undoUnfinished: (() => void) | undefined
  host.onTransaction = () => {
    undoUnfinished?.()
    undoUnfinished = undefined
    inspectors.startRequest()
    undoUnfinished = dispatcher.saveTapedState()
  }
  host.inspectors.append('findings', {
    exit({ depth }): undefined {
      if (depth > 0) return
      undoUnfinished = undefined
      inspectors.endRequest()
    },
  })
}

/** Not every state manager can be read from a hook, so contracts are known by the code that they have run. */
function watchCode({ inspectors, world }: Host): Pick<World, 'code'> {
  const codes = new Map<Address, Uint8Array>()
  inspectors.watch({
    enter({ codeAddress, isCreation }): undefined {
      if (!isCreation) codes.set(codeAddress, world.code(codeAddress))
    },
    exit({ target, isCreation }, { status, output }): undefined {
      if (isCreation && status === 'success') codes.set(target, output)
    },
  })
  return { code: (address) => codes.get(address) ?? NO_BYTES }
}

async function compileSources(root: AttachOptions['root']): Promise<[Config, Build]> {
  const config = loadConfig({ root: root instanceof URL ? fileURLToPath(root) : root })
  if (!existsSync(config.src)) return [config, NO_BUILD]
  return [config, (await compile(config, { testFiles: () => false, publishes: false })).build]
}

/**
 * Installs the cheatcodes on an `@ethereumjs/vm` or `@ethereumjs/evm` instance of your own.
 *
 * @example
 * const vm = await createVM()
 * const { detach } = await attach(vm)
 */
export async function attach(
  vm: object,
  { root, rerunsHandlers, ...options }: AttachOptions = {},
): Promise<Attachment> {
  const {
    backend,
    cheatcodes = [],
    inspectors = [],
    precompiles,
    timeout = DEFAULT_HANDLER_TIMEOUT_SECONDS,
  } = checkSettings('attach', options)
  // Faults in the options are found before anything touches the VM.
  checkCheatcodes(cheatcodes)
  const project = inspectors.length > 0 && (await untimed(() => compileSources(root)))
  const inspection = new Inspection(inspectors)
  const watchers = new RuntimeInspectors(inspection, inspectors)
  const host = attachHost(vm, { backend })
  host.reruns.areAllowed = rerunsHandlers === true
  const dispatcher = await installCheatcodes(host, {
    cheatcodes: [...inspection.families, ...cheatcodes],
    precompiles,
    settings: { handlerTimeoutSeconds: timeout },
  })
  watchExpectations(host, dispatcher)
  if (project) {
    const [config, build] = project
    const chain = { world: watchCode(host), inspectors: host.inspectors }
    inspection.open({ chain, cheats: dispatcher, config, build: () => build })
    watchTransactions(host, dispatcher, watchers)
  }
  return { detach: () => host.detach(), takeFindings: () => watchers.take() }
}
