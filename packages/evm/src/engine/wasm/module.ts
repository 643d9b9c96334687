import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const PAGE_SIZE = 1 << 16

/** The functions of assembly/index.ts. */
export interface CoreExports {
  run(frame: number, isStepping: boolean): number
  keccak(input: number, size: number, output: number): void
  startCoverage(): void
  countDiscoveries(): number
  discardBlocks(revision: number): void
  markJumpDestinations(code: number, size: number, table: number, tableSize: number): void
}

let compiled: WebAssembly.Module | undefined

function coreModule(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(
    readFileSync(createRequire(import.meta.url).resolve('#core.wasm')),
  )
  return compiled
}

/** The memory of one instance of the core. Growing replaces the views, so never keep one. */
export class Heap {
  readonly memory: WebAssembly.Memory
  bytes: Uint8Array
  words: Int32Array
  longs: BigUint64Array

  /** Pages that are never touched cost nothing, but past 64 MB in all V8 starts a full collection. */
  constructor(size: number) {
    this.memory = new WebAssembly.Memory({ initial: Math.ceil(size / PAGE_SIZE) })
    this.bytes = new Uint8Array(this.memory.buffer)
    this.words = new Int32Array(this.memory.buffer)
    this.longs = new BigUint64Array(this.memory.buffer)
  }

  reach(end: number): void {
    if (end <= this.bytes.length) return
    this.memory.grow(Math.ceil((end * 1.25 - this.bytes.length) / PAGE_SIZE))
    this.bytes = new Uint8Array(this.memory.buffer)
    this.words = new Int32Array(this.memory.buffer)
    this.longs = new BigUint64Array(this.memory.buffer)
  }
}

export function instantiateCore(heap: Heap, host: WebAssembly.ModuleImports): CoreExports {
  const imports = { env: { memory: heap.memory }, host }
  return new WebAssembly.Instance(coreModule(), imports).exports as unknown as CoreExports
}

/** An instance for the functions that never call the host. */
export function instantiateBareCore(heap: Heap): CoreExports {
  const unused = WebAssembly.Module.imports(coreModule()).map(({ name }) => [name, () => 0])
  return instantiateCore(heap, Object.fromEntries(unused))
}
