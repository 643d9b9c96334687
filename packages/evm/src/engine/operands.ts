import { toAddress } from '../bytes.ts'
import { isRecentBlock } from '../environment.ts'
import type { Frame } from '../inspector.ts'
import type { Ledger } from '../state/ledger.ts'
import { readCallee } from '../transaction/run.ts'
import { Opcode } from './opcodes.ts'

/** Reads the state that a frame's next instruction needs, so that a StateMiss comes before it. */
export function readOperands(ledger: Ledger, frame: Frame): void {
  switch (frame.opcode) {
    case Opcode.SLoad:
    case Opcode.SStore:
      ledger.storage(frame.address, frame.peek(0))
      break
    case Opcode.Balance:
    case Opcode.ExtCodeSize:
    case Opcode.ExtCodeCopy:
    case Opcode.ExtCodeHash:
    case Opcode.SelfDestruct:
      ledger.nonce(toAddress(frame.peek(0)))
      break
    case Opcode.Call:
    case Opcode.CallCode:
    case Opcode.DelegateCall:
    case Opcode.StaticCall:
      readCallee(ledger, toAddress(frame.peek(1)))
      break
    case Opcode.BlockHash:
      if (isRecentBlock(ledger.block, frame.peek(0))) ledger.blockHash(frame.peek(0))
  }
}
