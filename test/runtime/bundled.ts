// Test files that run in a process of their own. Loading the sources through tsx would take seconds.

import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { bundleLibrary, LIBRARY } from '../../scripts/bundle.ts'
import { REPOSITORY } from '../cli/cheatvm.ts'

export const MOCHA = fileURLToPath(import.meta.resolve('mocha/bin/mocha.js'))

const ENTRIES = {
  cheatvm: 'api/src',
  'cheatvm/chai': 'mocha/src/chai',
  'cheatvm/hardhat': 'hardhat/src',
  'cheatvm/mocha': 'mocha/src',
}

let library

/** It has to lie in the repository, where its modules find their dependencies. */
function newFolder() {
  const parent = join(REPOSITORY, 'cache', basename(tmpdir()))
  mkdirSync(parent, { recursive: true })
  return mkdtempSync(join(parent, 'tests-'))
}

/** The URL of an entry such as `cheatvm/chai` as it ships, bundled once for all tests. */
export async function entryUrl(name) {
  library ??= (async (folder) => {
    await bundleLibrary(folder)
    return folder
  })(newFolder())
  return pathToFileURL(join(await library, ENTRIES[name], 'index.js')).href
}

const linkEntries = ({ onResolve }) =>
  onResolve({ filter: /^cheatvm/ }, async ({ path }) => ({
    path: await entryUrl(path),
    external: true,
  }))

/** Bundles modules that import `cheatvm`, and returns the folder of the `.mjs` files. */
export async function bundled(entryPoints) {
  const outdir = newFolder()
  await build({
    ...LIBRARY,
    entryPoints,
    outdir,
    outExtension: { '.js': '.mjs' },
    nodePaths: [join(REPOSITORY, 'node_modules')],
    plugins: [{ name: 'cheatvm', setup: linkEntries }],
  })
  return outdir
}

export function node(cwd, ...args) {
  return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' })
}
