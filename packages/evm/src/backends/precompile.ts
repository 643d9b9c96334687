import type { ExecResult } from '@ethereumjs/evm'
import type { Engine } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { resultOfAnswer } from '../engine/results.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import { addPrecompile } from '../precompiles/custom.ts'
import type { Ledger } from '../state/ledger.ts'
import type { CheatService } from './service.ts'

/** Serves cheatcodes as custom precompiles. Returns a function that removes them. */
export function serveAsPrecompiles(
  engine: Engine,
  ledger: Ledger,
  service: CheatService,
): () => void {
  const answer = (call: MessageCall): MaybePromise<ExecResult> => {
    // A precompile keeps the value that it is sent, and a cheat address must not.
    if (call.value > 0n && call.kind === 'call') {
      ledger.setBalance(call.target, ledger.balance(call.target) - call.value)
      ledger.setBalance(call.caller, ledger.balance(call.caller) + call.value)
    }
    return andThen(service.answer(call), (result) => resultOfAnswer(call, result))
  }
  const removers = service.addresses.map(({ address }) =>
    addPrecompile(engine, address, (call) => ledger.attempt(() => answer(call))),
  )
  return () => {
    for (const remove of removers) remove()
  }
}
