import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type BuildOptions, build } from 'esbuild'
import { buildOneScript } from './one-script.ts'

/** Packages that find their own files at run time, or that are too large to be worth copying. */
const EXTERNAL = ['solc', 'ethers', 'secp256k1', 'jiti', 'chokidar', 'undici']

const COMMON: BuildOptions = {
  absWorkingDir: join(import.meta.dirname, '..'),
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
}

/** CommonJS, since Node 20 can give V8 a code cache only for scripts. */
const SCRIPT: BuildOptions = {
  ...COMMON,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'moduleUrl', 'import.meta.resolve': 'require.resolve' },
  banner: {
    js: `'use strict';const moduleUrl=require('node:url').pathToFileURL(__filename).href;`,
  },
}

/** ES modules, so that they share ethers and chai with the tests that import them. */
export const LIBRARY: BuildOptions = {
  ...COMMON,
  format: 'esm',
  splitting: true,
  external: [...EXTERNAL, 'chai', 'chai-as-promised'],
  banner: {
    js: `import{createRequire as makeRequire}from'node:module';const require=makeRequire(import.meta.url);`,
  },
}

/**
 * tsx rewrites each module that has an `import()`, and makes a source map of it. For the chunks that
 * takes three times as long as loading them, so they leave those imports to one small module.
 */
function moveDynamicImports(outdir: string): void {
  writeFileSync(join(outdir, 'import-later.js'), 'export default (name) => import(name)\n')
  for (const name of readdirSync(outdir).filter((file) => file.startsWith('chunk-'))) {
    const text = readFileSync(join(outdir, name), 'utf8')
    const moved = text.replace(/(?<=(?:await|=>|\[) ?)import\((?="[^"]+"\))/g, 'importLater(')
    if (moved === text) continue
    writeFileSync(join(outdir, name), `import importLater from './import-later.js';${moved}`)
  }
}

/** Writes the public entries and the chunks that they share, since Node is slow to load many modules. */
export async function bundleLibrary(outdir: string): Promise<void> {
  const entries = ['api/src', 'mocha/src', 'mocha/src/chai', 'hardhat/src']
  const entryPoints = entries.map((entry) => `packages/${entry}/index.ts`)
  await build({ ...LIBRARY, entryPoints, outbase: 'packages', outdir, legalComments: 'eof' })
  moveDynamicImports(outdir)
}

/** Writes the thread that fetches a fork's state for users' code. The CLI and the library share it. */
export async function bundleFetchThread(outfile: string): Promise<void> {
  const entryPoints = ['packages/evm/src/fork/fetch-thread.ts']
  await build({ ...SCRIPT, entryPoints, outfile, external: EXTERNAL, legalComments: 'eof' })
}

/** Writes the CLI, as `bundle.cjs` and its launcher `bin/cheatvm.js`, to a folder of this package. */
export async function bundle(folder: string): Promise<void> {
  const { hash, text } = await buildOneScript('packages/cli/src/bundle.ts', {
    ...SCRIPT,
    external: EXTERNAL,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'eof',
  })
  // The launcher reads it as Latin-1, and esbuild leaves regular expressions as they are.
  const ascii = text.replace(
    /[^\0-\x7f]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  // The launcher names the code cache after the first line.
  const id = Buffer.from(hash, 'base64').toString('hex')
  writeFileSync(`${folder}/bundle.cjs`, `//${id}\n${ascii}`)
  await build({
    ...SCRIPT,
    entryPoints: ['packages/cli/src/launcher.ts'],
    outfile: `${folder}/bin/cheatvm.js`,
  })
  writeFileSync(`${folder}/bin/package.json`, '{ "type": "commonjs" }\n')
}
