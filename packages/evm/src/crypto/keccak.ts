import { allocateBytes } from '../bytes.ts'
import { type CoreExports, Heap, instantiateCore } from '../engine/wasm/module.ts'

/** Above the core's own scratch space and tables. */
const OUTPUT = 1 << 16
const INPUT = OUTPUT + 32
const INITIAL_INPUT_SPACE = 1 << 18

let hasher: { heap: Heap; core: CoreExports } | undefined

/** Uses the engine's own Keccak, which is many times faster than one in JavaScript. */
export function keccak256(data: Uint8Array): Uint8Array {
  if (!hasher) {
    const heap = new Heap(INPUT + INITIAL_INPUT_SPACE)
    hasher = { heap, core: instantiateCore(heap) }
  }
  const { heap, core } = hasher
  heap.reach(INPUT + data.length)
  heap.bytes.set(data, INPUT)
  core.keccak(INPUT, data.length, OUTPUT)
  const digest = allocateBytes(32)
  for (let index = 0; index < 32; index++) digest[index] = heap.bytes[OUTPUT + index]!
  return digest
}
