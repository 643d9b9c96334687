import type { MochaGlobals, MochaSuite } from './globals.ts'

const TOO_LATE =
  'mocha did not wait for the Solidity tests. Write `await describeSolidity(…)` at the top level of the file, outside any `describe`.'

function hasStarted({ ctx, suites }: MochaSuite): boolean {
  return ctx.runnable() !== undefined || suites.some(hasStarted)
}

/**
 * mocha drops tests that are declared after it has started, and exits with 0. This makes the
 * run fail unless the returned function is called before then.
 */
export function expectDeclarations(mocha: MochaGlobals): () => void {
  let isDeclared = false
  const check = (): void => {
    if (!isDeclared) throw new Error(TOO_LATE)
  }
  // A hook does not run in a run without tests, and a test does not run under --grep.
  mocha.before(check)
  const standIn = mocha.it('describeSolidity', check)
  const { root, tests } = standIn.parent
  if (!root) throw new Error(TOO_LATE)
  if (hasStarted(standIn.parent)) {
    // mocha swallows a rejection that nobody awaits, but not an uncaught exception.
    process.nextTick(check)
    throw new Error(TOO_LATE)
  }
  return () => {
    isDeclared = true
    tests.splice(tests.indexOf(standIn), 1)
  }
}
