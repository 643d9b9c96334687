import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const PAGE_SIZE = 1 << 16
/** The host reads addresses as signed numbers. */
const MAX_HEAP_SIZE = 2 ** 31 - PAGE_SIZE

/** The functions of assembly/index.ts. */
export interface CoreExports {
  run(isStepping: boolean): number
  openMessage(
    account: number,
    caller: number,
    source: number,
    size: number,
    depth: number,
    isStatic: boolean,
    gasLimit: bigint,
  ): number
  openPlainMessage(account: number, caller: number, size: number, gasLimit: bigint): number
  reserveReturnData(size: number): number
  resume(unusedGas: bigint, hasSucceeded: boolean): void
  setRevisions(present: number, first: number, state: number): void
  getPricedRevision(): number
  setPricedRevision(priced: number): void
  keccak(input: number, size: number, output: number): void
  hashPair(frame: number): number
  countZeros(start: number, size: number): number
  listConstants(code: number, size: number, list: number): number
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
  view: DataView

  /** Pages that are never touched cost nothing, but past 64 MB in all V8 starts a full collection. */
  constructor(size: number) {
    this.memory = new WebAssembly.Memory({ initial: Math.ceil(size / PAGE_SIZE) })
    this.bytes = new Uint8Array(this.memory.buffer)
    this.words = new Int32Array(this.memory.buffer)
    this.longs = new BigUint64Array(this.memory.buffer)
    this.view = new DataView(this.memory.buffer)
  }

  reach(end: number): void {
    if (end <= this.bytes.length) return
    if (end > MAX_HEAP_SIZE) {
      throw new RangeError(
        'the state and memory of the EVM have outgrown 2 GiB. Look for an endless loop, or lower gas_limit.',
      )
    }
    this.memory.grow(Math.ceil((end - this.bytes.length) / PAGE_SIZE))
    this.bytes = new Uint8Array(this.memory.buffer)
    this.words = new Int32Array(this.memory.buffer)
    this.longs = new BigUint64Array(this.memory.buffer)
    this.view = new DataView(this.memory.buffer)
  }
}

/** `host` may leave out the functions that the instance will have no cause to call. */
export function instantiateCore<Exports = CoreExports>(
  heap: Heap,
  host: WebAssembly.ModuleImports = {},
): Exports {
  const unused = WebAssembly.Module.imports(coreModule()).map(({ name }) => [name, () => 0])
  const imports = { env: { memory: heap.memory }, host: { ...Object.fromEntries(unused), ...host } }
  return new WebAssembly.Instance(coreModule(), imports).exports as Exports
}
