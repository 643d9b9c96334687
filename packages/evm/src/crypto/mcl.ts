// The C interface of mcl, a library for curves with pairings. The JavaScript of `mcl-wasm` holds one
// curve for the whole process and has to be awaited, so only its WebAssembly is used.

import { Buffer } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

/** Pointers are numbers, and so are truth values. A result is written to the first argument. */
type Routine = (...values: number[]) => number
type Operation = 'clear' | 'isZero' | 'isValid' | 'isValidOrder' | 'normalize' | 'add' | 'mul'
export type GroupRoutines = Record<Operation, Routine>

type Exports = Record<
  | 'malloc'
  | '__wasm_call_ctors'
  | `mclBn_${'init' | 'setMapToMode' | `verifyOrderG${1 | 2}` | 'millerLoopVec' | 'finalExp'}`
  | `mclBnFp_${'deserialize' | 'serialize' | 'setInt32' | 'mapToG1'}`
  | `mclBnFp2_mapToG2`
  | `mclBnFr_setBigEndianMod`
  | `mclBnGT_${'setInt32' | 'mul' | 'isOne'}`
  | `mclBnG${1 | 2}_${Operation}`,
  Routine
>

export interface Mcl {
  exports: Exports
  memory: WebAssembly.Memory
  groups: Record<1 | 2, GroupRoutines>
}

/** mcl's numbers for the curves. */
export const CURVE_IDS = { bn254: 4, bls12381: 5 }
/** In mcl's memory, on either curve. A point is three coordinates, and a pairing is twelve. */
export const ELEMENT_SIZE = 48
/** Tells mcl which sizes its caller assumes: six words for an element, and four for a scalar. */
const LAYOUT = 46
const RFC_9380_MAPPING = 5
const PAGES = 32

let compiled: WebAssembly.Module | undefined

function compile(): WebAssembly.Module {
  const path = createRequire(import.meta.url).resolve('mcl-wasm/dist/mcl_c.js')
  const [, binary] = /wasmBase64 = '([^']*)'/.exec(readFileSync(path, 'latin1'))!
  return new WebAssembly.Module(Buffer.from(binary!, 'base64'))
}

export function instantiateMcl(curve: keyof typeof CURVE_IDS): Mcl {
  compiled ??= compile()
  const memory = new WebAssembly.Memory({ initial: PAGES })
  const exports = new WebAssembly.Instance(compiled, { env: { memory } }).exports as Exports
  exports.__wasm_call_ctors()
  if (exports.mclBn_init(CURVE_IDS[curve], LAYOUT) !== 0) throw new Error(`mcl refuses ${curve}`)
  if (curve === 'bls12381') exports.mclBn_setMapToMode(RFC_9380_MAPPING)
  // `isValid` then asks only whether a point is on the curve.
  exports.mclBn_verifyOrderG1(0)
  exports.mclBn_verifyOrderG2(0)
  const group = (degree: 1 | 2): GroupRoutines => ({
    clear: exports[`mclBnG${degree}_clear`],
    isZero: exports[`mclBnG${degree}_isZero`],
    isValid: exports[`mclBnG${degree}_isValid`],
    isValidOrder: exports[`mclBnG${degree}_isValidOrder`],
    normalize: exports[`mclBnG${degree}_normalize`],
    add: exports[`mclBnG${degree}_add`],
    mul: exports[`mclBnG${degree}_mul`],
  })
  return { exports, memory, groups: { 1: group(1), 2: group(2) } }
}
