import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { compile, loadConfig } from '#compiler'

/** A scratch project with these files, in a folder whose name has a space and an accent. */
export function project(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cheatvm é ')))
  const write = (more) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(root, path)), { recursive: true })
      writeFileSync(join(root, path), content)
      if (String(content).startsWith('#!')) chmodSync(join(root, path), 0o755)
    }
  }
  write(files)
  const config = ({ env, ...options } = {}) =>
    loadConfig({ root, env: { HOME: root, ...env }, ...options })
  return {
    root,
    write,
    config,
    path: (path) => join(root, path),
    json: (path) => JSON.parse(readFileSync(join(root, path), 'utf8')),
    compile: (options, overrides) => compile(config({ overrides }), options),
  }
}

/** A user's home with these files, and the variables under which only its native compilers count. */
export function machine(files = {}) {
  // This hides any solc further along PATH.
  const home = project({ 'bin/solc': '#!/bin/sh', ...files })
  const variables = {
    CHEATVM_SOLC: '',
    HOME: home.root,
    XDG_CACHE_HOME: home.path('cache'),
    XDG_DATA_HOME: home.path('data'),
    VIRTUAL_ENV: home.path('venv'),
    PATH: home.path('bin') + delimiter + process.env.PATH,
  }
  return { ...home, variables }
}

export async function failure(promise) {
  const error = await promise.then(
    () => undefined,
    (error) => error,
  )
  if (!error) throw new Error('expected a rejection')
  return error
}

/** Sets variables in this process while each test of the enclosing suite runs. */
export function withVariables(variables) {
  let saved = []
  beforeEach(() => {
    const values = variables()
    saved = Object.keys(values).map((name) => [name, process.env[name]])
    Object.assign(process.env, values)
  })
  afterEach(() => {
    for (const [name, value] of saved) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
  })
}

/**
 * A stand-in for a native solc that starts in milliseconds. Each contract's metadata is the input
 * that it was made from, so a test can see which settings and sources reached the compiler.
 */
export function fakeSolc(version = '0.8.30') {
  // The second line is for the shell, and a comment to Node.
  return `#!/bin/sh
':' //; [ "$1" = --version ] && exec echo 'Version: ${version}+commit.00000000'; exec '${process.execPath}' "$0"
{
  const { sources, settings: { outputSelection, ...settings } } = JSON.parse(require('fs').readFileSync(0))
  const contracts = {}
  for (const source of Object.keys(outputSelection)) {
    contracts[source] = {}
    const { content } = sources[source]
    for (const [, name] of content.matchAll(/contract (\\w+)/g)) {
      const metadata = JSON.stringify({ version: '${version}', settings, content, sources: Object.keys(sources) })
      contracts[source][name] = { abi: [], metadata, evm: { bytecode: { object: '00' } } }
    }
  }
  console.log(JSON.stringify({ contracts }))
}
`
}
