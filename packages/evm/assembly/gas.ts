/** Gas costs from Istanbul on, under the Yellow Paper's names. The host prices access to state. */
export enum Gas {
  JumpDest = 1,
  Base = 2,
  VeryLow = 3,
  Low = 5,
  Mid = 8,
  High = 10,
  Exp = 10,
  ExpByte = 50,
  Keccak = 30,
  KeccakWord = 6,
  CopyWord = 3,
  MemoryWord = 3,
  BlockHash = 20,
  WarmAccess = 100,
  /** Before EIP-2929. */
  FlatCall = 700,
  Log = 375,
  LogTopic = 375,
  LogByte = 8,
  Create = 32000,
  InitCodeWord = 2,
  CallValue = 9000,
  /** Added to a call that sends value. SSTORE fails on this much gas or less (EIP-2200). */
  CallStipend = 2300,
  SelfDestruct = 5000,
}
