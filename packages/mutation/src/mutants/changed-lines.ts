import { execFileSync } from 'node:child_process'
import { ProjectError } from '#compiler'

export type LineTest = (line: number) => boolean

/**
 * For each of these sources that differs from the commit where the branch left `ref`, a test of
 * whether a line does. What is not yet committed counts too.
 */
export function changedLines(
  root: string,
  ref: string,
  sources: readonly string[],
): Map<string, LineTest> {
  const git = (...args: string[]): string => {
    try {
      const options = { cwd: root, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity } as const
      return execFileSync('git', ['--literal-pathspecs', ...args], options)
    } catch (cause) {
      const { stderr, message } = cause as Error & { stderr?: string }
      const said = stderr?.trim() || (stderr === '' ? 'no commit is shared with it' : message)
      throw new ProjectError(
        `git cannot tell what has changed since "${ref}": ${said}. Give --since a branch or ` +
          'commit, and in a shallow clone fetch its history first.',
      )
    }
  }
  const base = git('merge-base', '--end-of-options', ref, 'HEAD').trim()
  const diff = (...args: string[]): string =>
    git('diff', '--relative', '--find-renames', '--no-ext-diff', '--no-color', base, ...args)

  const tracked = new Set(git('ls-files', '-z', '--recurse-submodules').split('\0'))
  const tests = new Map<string, LineTest>()
  for (const source of sources) if (!tracked.has(source)) tests.set(source, () => true)
  // A status, then one path, or two for a file that was renamed or copied.
  for (const [, former, path = ''] of diff('--name-status', '-z').matchAll(
    /(?:[RC]\d+\0([^\0]+)|\w)\0([^\0]+)\0/g,
  )) {
    if (!sources.includes(path)) continue
    const options = ['--unified=0', '--inter-hunk-context=0', '--text', '--ignore-cr-at-eol']
    const hunks = diff(...options, '--', former ?? path, path).matchAll(
      /^@@ \S+ \+(\d+)(?:,(\d+))?/gm,
    )
    const ranges = [...hunks].map(([, first, count = 1]) => [Number(first), Number(count)] as const)
    tests.set(path, (line) =>
      ranges.some(([first, count]) => line >= first && line < first + count),
    )
  }
  return tests
}
