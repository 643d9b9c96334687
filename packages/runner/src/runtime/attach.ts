import {
  checkCheatcodes,
  DEFAULT_HANDLER_TIMEOUT_SECONDS,
  installCheatcodes,
} from '../../../cheatcodes/src/index.ts'
import { attachHost } from '../../../evm/src/index.ts'
import type { CheatvmConfig } from '../extensions/define-config.ts'
import { checkSettings } from '../extensions/load.ts'

export type AttachOptions = Omit<CheatvmConfig, 'engine'>

export interface Attachment {
  /** Takes the cheatcodes off again. What they have written to the state stays. */
  detach(): Promise<void>
}

/**
 * Installs the cheatcodes on an `@ethereumjs/vm` or `@ethereumjs/evm` instance of your own.
 *
 * @example
 * const vm = await createVM()
 * const { detach } = await attach(vm)
 */
export async function attach(vm: object, options: AttachOptions = {}): Promise<Attachment> {
  checkSettings('attach', options)
  const {
    backend,
    cheatcodes = [],
    precompiles,
    timeout = DEFAULT_HANDLER_TIMEOUT_SECONDS,
  } = options
  // Faults in the options are found before anything touches the VM.
  checkCheatcodes(cheatcodes)
  const host = attachHost(vm, { backend })
  await installCheatcodes(host, {
    cheatcodes,
    precompiles,
    settings: { handlerTimeoutSeconds: timeout },
  })
  return { detach: () => host.detach() }
}
