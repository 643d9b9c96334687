// Makes a solc-js build act as `solc --standard-json`: node solc-js.cjs <soljson.js> <version>.
// It is a process of its own, so that its memory, its crashes and the process-wide handlers that
// it installs stay out of the test run.
const { readFileSync, writeSync } = require('node:fs')
const { buffer } = require('node:stream/consumers')
const { setFlagsFromString } = require('node:v8')
const { installTrampolines } = require('./trampolines.cjs')

function crash(error) {
  // Node's own report would print the offending line of soljson.js, which is megabytes long.
  writeSync(2, `${error}\n`)
  process.exit(1)
}

async function main([path, expectedVersion]) {
  // By default V8 also optimises functions that will never repay it, for a sixth more CPU time.
  setFlagsFromString('--wasm-tiering-budget=10000000')
  installTrampolines(readFileSync(path, 'latin1'), crash)
  const soljson = require(path)
  // The C functions were renamed in 0.5.0.
  const isLegacy = !('_solidity_compile' in soljson)
  const version = soljson.cwrap(isLegacy ? 'version' : 'solidity_version', 'string', [])()
  if (version.split(/[-+]/)[0] !== expectedVersion) {
    throw new Error(`${path} is solc ${version}, not ${expectedVersion}`)
  }
  const compile = soljson.cwrap(isLegacy ? 'compileStandard' : 'solidity_compile', 'string', [
    'number',
    'number',
    'number',
  ])
  // solc's own wrapper passes the input on the WebAssembly stack, which large projects overflow.
  const input = await buffer(process.stdin)
  const pointer = (soljson._malloc ?? soljson._solidity_alloc)(input.length + 1)
  soljson.HEAPU8.set(input, pointer)
  soljson.HEAPU8[pointer + input.length] = 0
  process.stdout.write(compile(pointer, 0, 0))
}

main(process.argv.slice(2)).catch(crash)
