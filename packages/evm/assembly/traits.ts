import {
  REVISION_BYZANTIUM,
  REVISION_CANCUN,
  REVISION_CONSTANTINOPLE,
  REVISION_ISTANBUL,
  REVISION_LONDON,
  REVISION_OSAKA,
  REVISION_PETERSBURG,
  REVISION_SHANGHAI,
} from '../src/engine/wasm/protocol'
import { Gas } from './gas'
import { Op } from './opcodes'

/** What is known of an opcode without running it. */
@unmanaged
export class Traits {
  /** The part of its cost that does not depend on its inputs. */
  gas!: u16
  inputs!: u8
  outputs!: u8
  /** The first revision that has it. */
  since!: u8
  exists!: bool

  @inline static of(opcode: i32): Traits {
    return changetype<Traits>(TABLE + (opcode << 3))
  }
}

const TABLE = memory.data(256 << 3)

function define(first: i32, last: i32, gas: i32, inputs: i32, outputs: i32): void {
  for (let opcode = first; opcode <= last; opcode++) {
    const traits = Traits.of(opcode)
    traits.gas = u16(gas)
    traits.inputs = u8(inputs)
    traits.outputs = u8(outputs)
    traits.exists = true
  }
}

function defineOne(opcode: i32, gas: i32, inputs: i32, outputs: i32): void {
  define(opcode, opcode, gas, inputs, outputs)
}

function introduce(revision: i32, opcode: i32, gas: i32, inputs: i32, outputs: i32): void {
  defineOne(opcode, gas, inputs, outputs)
  Traits.of(opcode).since = u8(revision)
}

defineOne(Op.Stop, 0, 0, 0)
defineOne(Op.Add, Gas.VeryLow, 2, 1)
defineOne(Op.Mul, Gas.Low, 2, 1)
defineOne(Op.Sub, Gas.VeryLow, 2, 1)
define(Op.Div, Op.SMod, Gas.Low, 2, 1)
define(Op.AddMod, Op.MulMod, Gas.Mid, 3, 1)
defineOne(Op.Exp, Gas.Exp, 2, 1)
defineOne(Op.SignExtend, Gas.Low, 2, 1)
define(Op.Lt, Op.Eq, Gas.VeryLow, 2, 1)
defineOne(Op.IsZero, Gas.VeryLow, 1, 1)
define(Op.And, Op.Xor, Gas.VeryLow, 2, 1)
defineOne(Op.Not, Gas.VeryLow, 1, 1)
defineOne(Op.Byte, Gas.VeryLow, 2, 1)
defineOne(Op.Keccak256, 0, 2, 1)

defineOne(Op.Address, Gas.Base, 0, 1)
defineOne(Op.Balance, 0, 1, 1)
define(Op.Origin, Op.CallValue, Gas.Base, 0, 1)
defineOne(Op.CallDataLoad, Gas.VeryLow, 1, 1)
defineOne(Op.CallDataSize, Gas.Base, 0, 1)
defineOne(Op.CallDataCopy, Gas.VeryLow, 3, 0)
defineOne(Op.CodeSize, Gas.Base, 0, 1)
defineOne(Op.CodeCopy, Gas.VeryLow, 3, 0)
defineOne(Op.GasPrice, Gas.Base, 0, 1)
defineOne(Op.ExtCodeSize, 0, 1, 1)
defineOne(Op.ExtCodeCopy, 0, 4, 0)
defineOne(Op.BlockHash, Gas.BlockHash, 1, 1)
define(Op.Coinbase, Op.GasLimit, Gas.Base, 0, 1)

defineOne(Op.Pop, Gas.Base, 1, 0)
defineOne(Op.MLoad, Gas.VeryLow, 1, 1)
define(Op.MStore, Op.MStore8, Gas.VeryLow, 2, 0)
defineOne(Op.SLoad, 0, 1, 1)
defineOne(Op.SStore, 0, 2, 0)
defineOne(Op.Jump, Gas.Mid, 1, 0)
defineOne(Op.JumpI, Gas.High, 2, 0)
define(Op.Pc, Op.Gas, Gas.Base, 0, 1)
defineOne(Op.JumpDest, Gas.JumpDest, 0, 0)
define(Op.Push1, Op.Push32, Gas.VeryLow, 0, 1)
for (let depth = 0; depth < 16; depth++) {
  defineOne(Op.Dup1 + depth, Gas.VeryLow, depth + 1, depth + 2)
  defineOne(Op.Swap1 + depth, Gas.VeryLow, depth + 2, depth + 2)
}
for (let topics = 0; topics <= 4; topics++) defineOne(Op.Log0 + topics, Gas.Log, topics + 2, 0)

defineOne(Op.Create, 0, 3, 1)
define(Op.Call, Op.CallCode, 0, 7, 1)
defineOne(Op.Return, 0, 2, 0)
defineOne(Op.DelegateCall, 0, 6, 1)
defineOne(Op.Invalid, 0, 0, 0)
defineOne(Op.SelfDestruct, 0, 1, 0)

introduce(REVISION_BYZANTIUM, Op.ReturnDataSize, Gas.Base, 0, 1)
introduce(REVISION_BYZANTIUM, Op.ReturnDataCopy, Gas.VeryLow, 3, 0)
introduce(REVISION_BYZANTIUM, Op.StaticCall, 0, 6, 1)
introduce(REVISION_BYZANTIUM, Op.Revert, 0, 2, 0)
introduce(REVISION_CONSTANTINOPLE, Op.Shl, Gas.VeryLow, 2, 1)
introduce(REVISION_CONSTANTINOPLE, Op.Shr, Gas.VeryLow, 2, 1)
introduce(REVISION_CONSTANTINOPLE, Op.Sar, Gas.VeryLow, 2, 1)
introduce(REVISION_CONSTANTINOPLE, Op.ExtCodeHash, 0, 1, 1)
// forge leaves it out of Constantinople, whose place Petersburg took.
introduce(REVISION_PETERSBURG, Op.Create2, 0, 4, 1)
introduce(REVISION_ISTANBUL, Op.ChainId, Gas.Base, 0, 1)
introduce(REVISION_ISTANBUL, Op.SelfBalance, Gas.Low, 0, 1)
introduce(REVISION_LONDON, Op.BaseFee, Gas.Base, 0, 1)
introduce(REVISION_SHANGHAI, Op.Push0, Gas.Base, 0, 1)
introduce(REVISION_CANCUN, Op.BlobHash, Gas.VeryLow, 1, 1)
introduce(REVISION_CANCUN, Op.BlobBaseFee, Gas.Base, 0, 1)
introduce(REVISION_CANCUN, Op.TLoad, Gas.WarmAccess, 1, 1)
introduce(REVISION_CANCUN, Op.TStore, Gas.WarmAccess, 2, 0)
introduce(REVISION_CANCUN, Op.MCopy, Gas.VeryLow, 3, 0)
introduce(REVISION_OSAKA, Op.Clz, Gas.Low, 1, 1)
