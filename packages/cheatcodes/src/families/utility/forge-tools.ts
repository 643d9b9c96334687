import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { parseVersion } from '../data/version.ts'

function compareWith(release: string, version: string): number {
  const invalid = (reason: string): CheatError =>
    new CheatError(`invalid version \`${version}\`: ${reason}`)
  const { numbers, suffix } = parseVersion(version, invalid)
  if (suffix[0] === '-') throw invalid('pre-release versions are not supported')
  if (suffix[0] === '+') throw invalid('build metadata is not supported')
  const own = parseVersion(release, invalid).numbers
  const gaps = numbers.map((number, index) => (own[index] ?? 0n) - number)
  return Math.sign(Number(gaps.find((gap) => gap !== 0n) ?? 0n))
}

function checkBreakpoint(name: string): void {
  if ([...name].length !== 1) throw new CheatError('breakpoints must be exactly one character')
  if (!/\p{Alphabetic}/u.test(name)) {
    throw new CheatError('only alphabetic characters are accepted as breakpoints')
  }
}

const BREAKPOINT_DESCRIPTION =
  "Marks a place for forge's debugger. A test run only checks that `char` is one letter."

export const forgeTools = defineCheatcodes({
  name: 'forgeTools',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'getFoundryVersion() view returns (string version)',
      'Gives the version of forge that cheatvm behaves as.',
      ({ settings }) => settings.rules.release,
    ),
    cheat(
      'foundryVersionCmp(string version) view returns (int256)',
      'Gives 1 if that version of forge is newer than `version`, -1 if it is older, and else 0.',
      ({ settings }, [version]) => compareWith(settings.rules.release, version),
    ),
    cheat(
      'foundryVersionAtLeast(string version) view returns (bool)',
      'Tells whether that version of forge is `version` or newer.',
      ({ settings }, [version]) => compareWith(settings.rules.release, version) >= 0,
    ),
    cheat(
      'isIsolateMode() view returns (bool)',
      'Tells whether the running test is under `isolate`.',
      ({ settings }) => settings.isolatesTest,
    ),
    cheat('breakpoint(string char) pure', BREAKPOINT_DESCRIPTION, (_, [name]) =>
      checkBreakpoint(name),
    ),
    cheat('breakpoint(string char, bool value) pure', BREAKPOINT_DESCRIPTION, (_, [name]) =>
      checkBreakpoint(name),
    ),
    // The tracer finds these two in the call tree.
    cheat('pauseTracing() view', 'Leaves what follows out of the printed trace.', () => {}),
    cheat('resumeTracing() view', 'Ends what `pauseTracing` began.', () => {}),
  ],
})
