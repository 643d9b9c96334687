// Emscripten sends each C++ call that may throw out to JavaScript and back in, to put a `try`
// around it. That is over a third of solc-js's time. This does the same inside WebAssembly.

/** What `trampolineBody` stands for, without spaces. A build that does otherwise keeps its own. */
const KNOWN_TRAMPOLINE =
  /^functioninvoke_[vifd]+\(index.*stackSave\(\);try{(return)?(getWasmTableEntry|wasmTable\.get)\(index\).*stackRestore\(sp\);if\(e!==e\+0.*_setThrew\(1,0\)/

/** By the letters in a name such as `invoke_vii`: the result, then the parameters. */
const VALUE_TYPES = { i: 0x7f, f: 0x7d, d: 0x7c }
const ZEROS = { v: [], i: [0x41, 0], f: [0x43, 0, 0, 0, 0], d: [0x44, 0, 0, 0, 0, 0, 0, 0, 0] }
const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 }
const OP = {
  try: 0x06,
  end: 0x0b,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  catchAll: 0x19,
  localGet: 0x20,
  localSet: 0x21,
}

const leb128 = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...leb128(value >>> 7)])
const vector = (items) => [...leb128(items.length), ...items.flat()]
const section = (id, items) => [id, ...vector(vector(items))]
const name = (text) => vector([...Buffer.from(text)])
const valueTypes = (letters) => vector([...letters].flatMap((letter) => VALUE_TYPES[letter] ?? []))
const functionType = (signature) => [
  0x60,
  ...valueTypes(signature.slice(1)),
  ...valueTypes(signature[0]),
]

/** Takes a table index and arguments. `stackSave` is in slot 0, and `recover` is function 0. */
function trampolineBody(signature, typeOf) {
  const stackPointer = signature.length
  const callIndirect = (type) => [OP.callIndirect, ...typeOf(type), 0]
  return vector(
    [
      vector([[1, VALUE_TYPES.i]]),
      [...ZEROS.i, ...callIndirect('i'), OP.localSet, stackPointer],
      [OP.try, 0x40],
      [...signature.slice(1)].flatMap((_, position) => [OP.localGet, position + 1]),
      [OP.localGet, 0, ...callIndirect(signature), OP.return],
      [OP.catchAll, OP.localGet, stackPointer, OP.call, 0, OP.end],
      [...ZEROS[signature[0]], OP.end],
    ].flat(),
  )
}

/** A module that exports a trampoline under each signature. */
function trampolineModule(signatures) {
  const withIndex = (signature) => `${signature[0]}i${signature.slice(1)}`
  const types = [...new Set(['i', 'vi', ...signatures, ...signatures.map(withIndex)])]
  const typeOf = (signature) => leb128(types.indexOf(signature))
  const imports = [
    [...name('solc'), ...name('recover'), 0x00, ...typeOf('vi')],
    [...name('solc'), ...name('table'), 0x01, 0x70, 0, 0],
  ]
  const exported = signatures.map((one, position) => [...name(one), 0x00, ...leb128(position + 1)])
  const bodies = signatures.map((signature) => trampolineBody(signature, typeOf))
  return new WebAssembly.Module(
    Uint8Array.from([
      ...Buffer.from('\0asm\x01\0\0\0'),
      ...section(SECTION.type, types.map(functionType)),
      ...section(SECTION.import, imports),
      ...section(SECTION.function, signatures.map(withIndex).map(typeOf)),
      ...section(SECTION.export, exported),
      ...section(SECTION.code, bodies),
    ]),
  )
}

/** WebAssembly cannot tell a C++ exception, which is thrown as a number, from a crash. */
function withoutCrashes(imported, onCrash) {
  return (...values) => {
    try {
      return imported(...values)
    } catch (thrown) {
      if (typeof thrown !== 'number' && thrown !== 'longjmp') onCrash(thrown)
      throw thrown
    }
  }
}

/**
 * Makes the solc-js whose text is `glue` use these trampolines when it is loaded next.
 * `onCrash` has to end the process.
 */
function installTrampolines(glue, onCrash) {
  const { Instance } = WebAssembly
  const [stackSave, stackRestore, setThrew] = ['stackSave', 'stackRestore', '_setThrew'].map(
    (variable) => new RegExp(`var ${variable} ?=[^;]*\\["(\\w+)"\\];`).exec(glue)?.[1],
  )
  if (!stackSave || !stackRestore || !setThrew) return

  // Not an arrow function: it is called with `new`.
  function instantiate(module, imports) {
    WebAssembly.Instance = Instance
    const isKnown = (imported) => KNOWN_TRAMPOLINE.test(String(imported).replace(/\s/g, ''))
    const signatureOf = (imported) => imported.name.slice('invoke_'.length)
    const known = Object.values(imports.a ?? {}).filter(isKnown)
    if (known.length === 0) return new Instance(module, imports)

    // solc's own table does not exist until solc has its imports, so this one becomes a copy.
    const table = new WebAssembly.Table({ element: 'anyfunc', initial: 0 })
    const recover = (stackPointer) => {
      solc.exports[stackRestore](stackPointer)
      solc.exports[setThrew](1, 0)
    }
    const trampolines = new Instance(trampolineModule(known.map(signatureOf)), {
      solc: { recover, table },
    })
    const replaced = Object.entries(imports.a).map(([key, imported]) => {
      if (isKnown(imported)) return [key, trampolines.exports[signatureOf(imported)]]
      return [key, typeof imported === 'function' ? withoutCrashes(imported, onCrash) : imported]
    })
    const solc = new Instance(module, { a: Object.fromEntries(replaced) })
    const original = Object.values(solc.exports).find((one) => one instanceof WebAssembly.Table)
    table.grow(original.length)
    // Slot 0 is C's null pointer.
    table.set(0, solc.exports[stackSave])
    for (let slot = 1; slot < original.length; slot++) table.set(slot, original.get(slot))
    return solc
  }
  WebAssembly.Instance = instantiate
}

module.exports = { installTrampolines }
