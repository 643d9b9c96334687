import {
  checkCheatcodes,
  DEFAULT_HANDLER_TIMEOUT_SECONDS,
  type Dispatcher,
  dropWaitingCheats,
  installCheatcodes,
} from '#cheatcodes'
import { attachHost, type Host } from '#evm'
import { type CheatvmConfig, checkSettings } from '#project'
import { Expectations } from './expectations.ts'
import { setLooseEnd } from './loose-ends.ts'
import { hookIntoMocha } from './test-hooks.ts'

export type AttachOptions = Omit<CheatvmConfig, 'engine' | 'inspectors'>

export interface Attachment {
  /** Takes the cheatcodes off again. What they have written to the state stays. */
  detach(): Promise<void>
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
      if (dispatcher.fault) throw dispatcher.fault.error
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

/**
 * Installs the cheatcodes on an `@ethereumjs/vm` or `@ethereumjs/evm` instance of your own.
 *
 * @example
 * const vm = await createVM()
 * const { detach } = await attach(vm)
 */
export async function attach(vm: object, options: AttachOptions = {}): Promise<Attachment> {
  if (checkSettings('attach', options).inspectors)
    throw new TypeError(
      'attach takes no inspectors. Give them to createRuntime, or use the hooks of a family.',
    )
  const {
    backend,
    cheatcodes = [],
    precompiles,
    timeout = DEFAULT_HANDLER_TIMEOUT_SECONDS,
  } = options
  // Faults in the options are found before anything touches the VM.
  checkCheatcodes(cheatcodes)
  const host = attachHost(vm, { backend })
  const dispatcher = await installCheatcodes(host, {
    cheatcodes,
    precompiles,
    settings: { handlerTimeoutSeconds: timeout },
  })
  watchExpectations(host, dispatcher)
  return { detach: () => host.detach() }
}
