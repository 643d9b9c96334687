// Work on bytes that an instance of the core does many times faster than JavaScript.

import { copyBytes } from './bytes.ts'
import { type CoreExports, Heap, instantiateCore } from './engine/wasm/module.ts'

/** Above the core's own scratch space and tables. */
const OUTPUT = 1 << 16
const INPUT = OUTPUT + 32
const INITIAL_INPUT_SPACE = 1 << 18
/** The room that the core's `listConstants` needs after its list. */
const CONSTANTS_TABLE_SIZE = 1 << 14

let scanner: { heap: Heap; core: CoreExports } | undefined

function scannerWith(data: Uint8Array): NonNullable<typeof scanner> {
  if (!scanner) {
    const heap = new Heap(INPUT + INITIAL_INPUT_SPACE)
    scanner = { heap, core: instantiateCore(heap) }
  }
  scanner.heap.reach(INPUT + data.length)
  scanner.heap.bytes.set(data, INPUT)
  return scanner
}

export function keccak256(data: Uint8Array): Uint8Array {
  const { heap, core } = scannerWith(data)
  core.keccak(INPUT, data.length, OUTPUT)
  return copyBytes(heap.view, OUTPUT, 32)
}

export function countZeros(data: Uint8Array): number {
  return scannerWith(data).core.countZeros(INPUT, data.length)
}

/** The positions of the PUSHes in code whose values are no places to jump to. Few of them repeat a value. */
export function findConstants(code: Uint8Array): Int32Array {
  const { heap, core } = scannerWith(code)
  const list = (INPUT + code.length + 3) & ~3
  heap.reach(list + 2 * code.length + CONSTANTS_TABLE_SIZE)
  const count = core.listConstants(INPUT, code.length, list)
  return heap.words.slice(list >> 2, (list >> 2) + count)
}
