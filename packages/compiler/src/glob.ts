import { isAbsolute, posix, resolve } from 'node:path'
import picomatch from 'picomatch'

/**
 * Tests paths relative to `root` against one of forge's globs. `*` also matches slashes, and a
 * plain piece of a file's name matches that file.
 */
export function globMatcher(glob: string, root = '.'): (path: string) => boolean {
  if (glob === '') return () => true
  const matches = picomatch(glob, { bash: true, dot: true, noextglob: true, nonegate: true })
  return (path) =>
    matches(isAbsolute(glob) ? resolve(root, path) : path) || posix.basename(path).includes(glob)
}
