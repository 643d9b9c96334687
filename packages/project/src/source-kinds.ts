import { isAbsolute, relative, resolve, sep } from 'node:path'
import type { Config } from '#compiler'

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

export function isTestFile({ root, test, src }: Config, source: string): boolean {
  return source.endsWith('.t.sol') || (test !== src && isInside(test, resolve(root, source)))
}

export function isDependency({ root, libs }: Config, source: string): boolean {
  const path = resolve(root, source)
  const isInstalled = /(^|\/)node_modules\/|^cheatvm\//.test(source)
  return (
    isInstalled ||
    !isInside(root, path) ||
    libs.some((folder) => isInside(resolve(root, folder), path))
  )
}
