// The package.json of a project that is tested with mocha.

import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { digest, ProjectError, readText, writeAtomically } from '#compiler'
import { printNote } from '../terminal.ts'
import { createFile } from './create-file.ts'

type Table = Record<string, string>

export interface Manifest {
  private?: boolean
  type?: string
  scripts?: Table
  dependencies?: Table
  devDependencies?: Table
  /** mocha reads its settings from here too. */
  mocha?: unknown
}

const TOOLS = '@types/chai @types/mocha @types/node chai ethers mocha tsx typescript'.split(' ')

/** What `npm init` writes. */
const NO_TEST = 'echo "Error: no test specified" && exit 1'

export function readManifest(root: string): Manifest {
  const file = join(root, 'package.json')
  if (!existsSync(file)) return { private: true, type: 'module' }
  try {
    const manifest = JSON.parse(readText(file))
    if (manifest?.constructor === Object) return manifest
    throw new Error('it holds no object')
  } catch (cause) {
    throw new ProjectError(`cannot read ${file}: ${(cause as Error).message}. Correct it first.`)
  }
}

/** Packs the running copy into the project, since a link to it would hold on one machine only. */
async function vendorCheatvm(root: string, ownFile: string): Promise<string> {
  const { default: spawn } = await import('cross-spawn')
  // npm would run `prepare`, which needs the sources.
  const { scripts: _, ...own } = JSON.parse(readText(ownFile))
  const draft = mkdtempSync(join(tmpdir(), 'cheatvm-pack-'))
  try {
    const shipped = [...own.files, 'README.md', 'LICENSE'].filter((name) => !name.startsWith('!'))
    for (const name of shipped.map((pattern) => pattern.replace(/\/\*.*/, ''))) {
      cpSync(join(dirname(ownFile), name), join(draft, name), { recursive: true })
    }
    writeFileSync(join(draft, 'package.json'), JSON.stringify(own, undefined, 2))
    const { status, stderr, error } = spawn.sync('npm', ['pack', '--silent'], { cwd: draft })
    if (status !== 0) throw new ProjectError(`\`npm pack\` failed: ${error?.message ?? stderr}`)
    const tarball = readFileSync(join(draft, `cheatvm-${own.version}.tgz`))
    // Builds may share a version, and the project must get this one.
    const name = `vendor/cheatvm-${own.version}-${digest(tarball.toString('latin1')).slice(0, 8)}.tgz`
    createFile(join(root, name), tarball)
    return `file:${name}`
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

/** Adds the packages and scripts that are missing. Returns whether `npm test` is `testCommand`. */
export async function completeManifest(
  root: string,
  manifest: Manifest,
  testCommand: string,
): Promise<boolean> {
  const ownFile = createRequire(import.meta.url).resolve('#package.json')
  const own = JSON.parse(readText(ownFile))
  const { scripts = {}, dependencies, devDependencies } = manifest
  const listed = { ...dependencies, ...devDependencies }
  const versions = { ...own.dependencies, ...own.devDependencies }
  if (!listed.cheatvm) versions.cheatvm = await vendorCheatvm(root, ownFile)
  const missing = [...TOOLS, 'cheatvm'].filter((name) => !(name in listed)).sort()
  const { test = NO_TEST, typecheck = 'cheatvm generate && tsc --noEmit' } = scripts
  const completed = {
    ...manifest,
    scripts: { ...scripts, test: test === NO_TEST ? testCommand : test, typecheck },
    devDependencies: {
      ...devDependencies,
      ...Object.fromEntries(missing.map((name) => [name, versions[name]])),
    },
  }

  const file = join(root, 'package.json')
  const before = existsSync(file) ? readFileSync(file, 'utf8') : ''
  const text = `${JSON.stringify(completed, undefined, /^[ \t]+/m.exec(before)?.[0] ?? 2)}\n`
  if (before === '' || JSON.stringify(completed) === JSON.stringify(manifest))
    createFile(file, text)
  else {
    writeAtomically(file, before.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text)
    printNote(`Added scripts and packages to ${relative('', file)}`)
  }
  return completed.scripts.test === testCommand
}
