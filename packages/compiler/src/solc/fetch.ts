import { copyFile, mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { ProjectError } from '../errors.ts'
import { isFile } from '../files.ts'
import { writeAtomically } from '../write.ts'
import { compilerStore } from './user-store.ts'

/** Versions that were published again as `-fixed`. The first 0.8.7 holds solc 0.7.5. */
const REPUBLISHED = ['0.8.7', '0.8.14', '0.8.23']

const INSTALL_OPTIONS = ['--ignore-scripts', '--no-save', '--no-audit', '--loglevel=error']

async function npm(cwd: string, args: readonly string[]): Promise<string> {
  const { execFile } = await import('node:child_process')
  // On Windows npm is a batch file, which takes a shell.
  const shell = process.platform === 'win32'
  const quoted = shell ? args.map((text) => `"${text}"`) : args
  return (await promisify(execFile)('npm', quoted, { cwd, shell })).stdout.trim()
}

/** Fetches a solc-js into the user's store with `npm`, which knows their registry and proxy. */
export async function fetchCompiler(version: string, root: string): Promise<string> {
  const scratch = await mkdtemp(join(tmpdir(), 'cheatvm-solc-'))
  const release = REPUBLISHED.includes(version) ? `${version}-fixed` : version
  try {
    // npm looks for a project's settings only in the folder that it installs into.
    const folders = [root, await npm(root, ['prefix'])]
    const settings = folders.map((folder) => join(folder, '.npmrc')).find(isFile)
    if (settings) await copyFile(settings, join(scratch, '.npmrc'))
    await npm(root, ['install', `solc@${release}`, `--prefix=${scratch}`, ...INSTALL_OPTIONS])
    const path = join(compilerStore(), version, 'soljson.cjs')
    writeAtomically(path, await readFile(join(scratch, 'node_modules', 'solc', 'soljson.js')))
    return path
  } catch (error) {
    throw new ProjectError(
      `Cannot fetch solc ${version} from npm. Check the version and your connection, or give ` +
        `--use the path of a compiler.\n${(error as Error).message.trim()}`,
    )
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}
