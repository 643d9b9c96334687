// Native forge, set up to compile with solc-js so that it needs no download.

import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const fromHere = createRequire(import.meta.url)

/** The binary itself: the npm launcher starts Node first, which would flatter us. */
export function foundryBinary(name: 'forge' | 'anvil'): string {
  const machine = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`
  return join(dirname(fromHere.resolve(`@foundry-rs/${name}-${machine}/package.json`)), 'bin', name)
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`
}

/** The flags that make forge use the `solc` package of a project, or else ours. */
export function compilerFlags(root: string): string[] {
  const hasOwn = existsSync(join(root, 'node_modules', 'solc'))
  const load = hasOwn ? createRequire(join(root, 'package.json')) : fromHere
  const { version } = load('solc/package.json')
  const fullVersion = load('solc').version().replace('.Emscripten.clang', '.Linux.g++')
  const compile = [
    process.execPath,
    fromHere.resolve('#solc-js'),
    load.resolve('solc/soljson.js'),
    version,
  ]
  // forge asks for the version on every run, and loading solc-js to answer would skew its times.
  const script = `#!/bin/sh
if [ "$1" = --version ]; then echo "Version: ${fullVersion}"; else exec ${compile.map(quote).join(' ')}; fi
`
  const path = join(root, 'cache', 'solc-for-forge')
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, script)
  chmodSync(path, 0o755)
  return ['--offline', '--use', path]
}
