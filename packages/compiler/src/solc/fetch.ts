import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { ProjectError } from '../errors.ts'
import { writeAtomically } from '../files.ts'
import { compilerStore } from './installed.ts'

/** Versions that were published again as `-fixed`. The first 0.8.7 holds solc 0.7.5. */
const REPUBLISHED = ['0.8.7', '0.8.14', '0.8.23']

/** Fetches a solc-js into the user's store with `npm`, which knows their registry and proxy. */
export async function fetchCompiler(version: string): Promise<string> {
  const { execFile } = await import('node:child_process')
  const scratch = await mkdtemp(join(tmpdir(), 'cheatvm-solc-'))
  const options = ['--prefix=.', '--ignore-scripts', '--no-save', '--no-audit', '--loglevel=error']
  const release = REPUBLISHED.includes(version) ? `${version}-fixed` : version
  try {
    await promisify(execFile)('npm', ['install', `solc@${release}`, ...options], {
      cwd: scratch,
      // There, npm is a batch file.
      shell: process.platform === 'win32',
    })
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
