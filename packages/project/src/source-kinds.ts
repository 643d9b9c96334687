import { resolve } from 'node:path'
import type { Config } from '#compiler'
import { isInside } from '#compiler'

export function isTestFile({ root, test, src }: Config, source: string): boolean {
  return source.endsWith('.t.sol') || (test !== src && isInside(test, resolve(root, source)))
}

export function isDependency({ root, libs }: Config, source: string): boolean {
  const path = resolve(root, source)
  const isInstalled = /(^|\/)node_modules\/|^cheatvm\//.test(source)
  return isInstalled || !isInside(root, path) || libs.some((folder) => isInside(folder, path))
}
