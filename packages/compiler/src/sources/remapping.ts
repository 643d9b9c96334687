import { isAbsolute, sep } from 'node:path'
import { ProjectError } from '../errors.ts'

/** In sources whose name starts with `context`, an import's `prefix` is replaced by `target`. */
export interface Remapping {
  context: string
  prefix: string
  target: string
}

export const slashed = (path: string): string => path.replaceAll(sep, '/')
export const asFolder = (path: string): string => (/(\/|\.sol)$/.test(path) ? path : `${path}/`)

export function formatRemapping({ context, prefix, target }: Remapping): string {
  return `${context && `${context}:`}${prefix}=${target}`
}

export function parseRemapping(text: string, root: string): Remapping {
  const [, context = '', prefix = '', path = ''] = /^(?:([^=:]*):)?([^=]*)=(.*)$/.exec(text) ?? []
  if (prefix.trim() === '' || path.trim() === '') {
    throw new ProjectError(
      `Invalid remapping "${text}" in the remappings.txt or foundry.toml of ${root}. ` +
        'Write it as prefix/=path/.',
    )
  }
  const target = isAbsolute(path) ? path : `${slashed(root)}/${path.replace(/^(\.(\/|$))+/, '')}`
  return { context: context.trim(), prefix, target: target.replace(/(\/\.?)+$/, '/') }
}

/** solc's rule: the longest context wins, then the longest prefix, then the last one listed. */
export function remap(remappings: readonly Remapping[], importer: string, path: string): string {
  let best: Remapping | undefined
  for (const remapping of remappings) {
    const { context, prefix } = remapping
    if (!path.startsWith(prefix) || !importer.startsWith(context)) continue
    const order = best
      ? context.length - best.context.length || prefix.length - best.prefix.length
      : 0
    if (order >= 0) best = remapping
  }
  return best ? best.target + path.slice(best.prefix.length) : path
}
