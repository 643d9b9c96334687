import type { CallKind } from '../inspector.ts'

/** The opcodes that TypeScript code has to tell apart. */
export const Opcode = {
  Stop: 0x00,
  IsZero: 0x15,
  Keccak256: 0x20,
  Balance: 0x31,
  Origin: 0x32,
  CallDataCopy: 0x37,
  CodeCopy: 0x39,
  GasPrice: 0x3a,
  ExtCodeSize: 0x3b,
  ExtCodeCopy: 0x3c,
  ReturnDataSize: 0x3d,
  ReturnDataCopy: 0x3e,
  ExtCodeHash: 0x3f,
  BlockHash: 0x40,
  Coinbase: 0x41,
  Timestamp: 0x42,
  Number: 0x43,
  PrevRandao: 0x44,
  GasLimit: 0x45,
  ChainId: 0x46,
  SelfBalance: 0x47,
  BaseFee: 0x48,
  BlobHash: 0x49,
  BlobBaseFee: 0x4a,
  Pop: 0x50,
  MLoad: 0x51,
  MStore: 0x52,
  MStore8: 0x53,
  SLoad: 0x54,
  SStore: 0x55,
  Jump: 0x56,
  JumpI: 0x57,
  Gas: 0x5a,
  JumpDest: 0x5b,
  MCopy: 0x5e,
  Push0: 0x5f,
  Push12: 0x6b,
  Push20: 0x73,
  Push32: 0x7f,
  Dup1: 0x80,
  Swap1: 0x90,
  Swap16: 0x9f,
  Log0: 0xa0,
  Create: 0xf0,
  Call: 0xf1,
  CallCode: 0xf2,
  Return: 0xf3,
  DelegateCall: 0xf4,
  Create2: 0xf5,
  StaticCall: 0xfa,
  Revert: 0xfd,
  Invalid: 0xfe,
  SelfDestruct: 0xff,
} as const

/** How many bytes of code after an instruction are its data. */
export function pushSize(opcode: number): number {
  return opcode > Opcode.Push0 && opcode <= Opcode.Push32 ? opcode - Opcode.Push0 : 0
}

/** The kind of call that an instruction makes, if it makes one. */
export function callKindOf(opcode: number): CallKind | undefined {
  switch (opcode) {
    case Opcode.Call:
      return 'call'
    case Opcode.StaticCall:
      return 'staticcall'
    case Opcode.DelegateCall:
      return 'delegatecall'
    case Opcode.CallCode:
      return 'callcode'
    case Opcode.Create:
      return 'create'
    case Opcode.Create2:
      return 'create2'
    default:
      return undefined
  }
}
