import { cpSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { project } from '../compiler/project.ts'
import { cheatvm, startCheatvm } from './cheatvm.ts'

/** A scratch project, in a folder whose name has a space and an accent, with the CLI at hand. */
export function scratch(files) {
  const { root, write, path } = project(files)
  return {
    root,
    write,
    path,
    has: (file) => existsSync(path(file)),
    read: (file) => readFileSync(path(file), 'utf8'),
    edit: (file, from, to) => write({ [file]: readFileSync(path(file), 'utf8').replace(from, to) }),
    run: (args, options) => cheatvm(args.split(' '), { cwd: root, ...options }),
    start: (args, options) => startCheatvm(args.split(' '), { cwd: root, ...options }),
  }
}

const compiled = new Map()

function copyOf(folder) {
  const copy = scratch()
  cpSync(folder, copy.root, { recursive: true })
  return copy
}

async function compile(name) {
  const original = copyOf(join(import.meta.dirname, '../fixtures', name))
  for (const command of original.has('cheatvm.config.ts')
    ? ['generate --no-types', 'build']
    : ['build']) {
    const { code, stderr } = await original.run(command)
    if (code !== 0) throw new Error(stderr)
  }
  return original.root
}

/** A fresh copy of a project in test/fixtures. It is compiled only once. */
export async function fixture(name) {
  if (!compiled.has(name)) compiled.set(name, compile(name))
  return copyOf(await compiled.get(name))
}

/** The tests that a text report shows with that verdict, once each. */
export function shown({ stdout }, verdict) {
  const lines = stdout.split('\nFailing tests:')[0].matchAll(/^\[(\w+).*\] (\w+)\(/gm)
  return [...lines]
    .filter(([, status]) => status === verdict)
    .map(([, , name]) => name)
    .sort()
}
