import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

/** The exports of assembly/precompiles. */
interface Exports {
  memory: WebAssembly.Memory
  BUFFER: WebAssembly.Global
  compress(rounds: number, state: number): void
  limbBitsFor(size: number): number
  power(input: number, size: number, exponentSize: number): void
}

let loaded: (Exports & { buffer: Uint8Array }) | undefined

/** The WebAssembly for `modexp` and `blake2f`. Its functions work in `buffer`. */
export function routines(): NonNullable<typeof loaded> {
  if (!loaded) {
    const binary = readFileSync(createRequire(import.meta.url).resolve('#precompiles.wasm'))
    const exports = new WebAssembly.Instance(new WebAssembly.Module(binary))
      .exports as unknown as Exports
    loaded = { ...exports, buffer: new Uint8Array(exports.memory.buffer, exports.BUFFER.value) }
  }
  return loaded
}
