// Test files that run in a process of their own. Loading the sources through tsx would take seconds.

import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { LIBRARY } from '../../scripts/bundle.ts'
import { REPOSITORY } from '../cli/cheatvm.ts'

export const MOCHA = fileURLToPath(import.meta.resolve('mocha/bin/mocha.js'))

/** Bundles modules that import `cheatvm`, and returns the folder of the `.mjs` files. */
export async function bundled(entryPoints) {
  // It has to lie in the repository, where it finds its dependencies.
  const parent = join(REPOSITORY, 'cache', basename(tmpdir()))
  mkdirSync(parent, { recursive: true })
  const outdir = mkdtempSync(join(parent, 'tests-'))
  await build({
    ...LIBRARY,
    entryPoints,
    outdir,
    outExtension: { '.js': '.mjs' },
    nodePaths: [join(REPOSITORY, 'node_modules')],
    alias: {
      cheatvm: './packages/api/src/index.ts',
      'cheatvm/chai': './packages/mocha/src/chai/index.ts',
      'cheatvm/hardhat': './packages/hardhat/src/index.ts',
    },
  })
  return outdir
}

export function node(cwd, ...args) {
  return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' })
}
