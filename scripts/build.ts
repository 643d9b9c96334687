// Builds all that the npm package ships: the wasm core, the library and the CLI's bundle.
import { execSync } from 'node:child_process'
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { bundle, bundleFetchThread, bundleLibrary } from './bundle.ts'

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
}

/** Swaps files one by one, so that a program which is running from `folder` never finds it empty. */
function publish(draft: string, folder: string): void {
  const files = new Set(filesIn(draft))
  for (const file of files) {
    mkdirSync(dirname(join(folder, file)), { recursive: true })
    renameSync(join(draft, file), join(folder, file))
  }
  for (const file of filesIn(folder)) {
    if (!files.has(file)) rmSync(join(folder, file), { force: true })
  }
}

/** A name such as `#evm` leads to the sources, which do not ship, so declarations use paths. */
function linkPackages(folder: string): void {
  const { imports } = JSON.parse(readFileSync('package.json', 'utf8'))
  for (const file of filesIn(folder)) {
    const top = '../'.repeat(file.split(sep).length - 1)
    const text = readFileSync(join(folder, file), 'utf8')
    const linked = text.replace(/(from |import[ (])(['"])(#[a-z]+)\2/g, (_, start, quote, name) => {
      const path = imports[name].replace('./packages/', top).replace(/ts$/, 'js')
      return `${start}${quote}${path}${quote}`
    })
    writeFileSync(join(folder, file), linked)
  }
}

process.chdir(join(import.meta.dirname, '..'))
for (const folder of ['dist', 'cache']) mkdirSync(folder, { recursive: true })
const draft = mkdtempSync('cache/draft-')
try {
  // npm's own output goes to standard error, to keep that of `npm pack --json` clean.
  const run = (command: string): unknown => execSync(command, { stdio: ['ignore', 2, 2] })
  run(`npm run --silent build:wasm -- --outFile ${draft}/core.wasm`)
  renameSync(`${draft}/core.wasm`, 'dist/core.wasm')
  await bundleFetchThread(`${draft}/fetch-thread.cjs`)
  renameSync(`${draft}/fetch-thread.cjs`, 'dist/fetch-thread.cjs')
  await bundle(draft)
  renameSync(`${draft}/bundle.cjs`, 'dist/bundle.cjs')
  publish(`${draft}/bin`, 'dist/bin')
  for (const name of readdirSync('dist')) if (name.endsWith('.cache')) rmSync(`dist/${name}`)
  run(`npx tsc --noCheck --emitDeclarationOnly --outDir ${draft}/lib`)
  rmSync(`${draft}/lib/cli`, { recursive: true })
  linkPackages(`${draft}/lib`)
  await bundleLibrary(`${draft}/lib`)
  publish(`${draft}/lib`, 'dist/lib')
} finally {
  rmSync(draft, { recursive: true })
}
