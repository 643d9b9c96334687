import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

/** The release of forge whose behaviour cheatvm has, as that release reports itself. */
const FORGE_VERSION = [1n, 7n, 1n]
const FORGE_BUILD = '4072e48705.1778226655.dist'

const NUMBER_NAMES = ['major', 'minor', 'patch'].map((part) => `${part} version number`)

function parseVersion(text: string): bigint[] {
  const invalid = (reason: string): CheatError =>
    new CheatError(`invalid version \`${text}\`: ${reason}`)
  let rest = text
  const unexpected = (place: string): CheatError =>
    invalid(`unexpected ${rest === '' ? 'end of input' : `character '${[...rest][0]}'`} ${place}`)
  if (text === '') throw invalid('empty string, expected a semver version')
  return NUMBER_NAMES.map((name, index) => {
    const [digits] = /^\d+/.exec(rest) ?? []
    if (!digits) throw unexpected(`while parsing ${name}`)
    if (/^0\d/.test(digits)) throw invalid(`invalid leading zero in ${name}`)
    if (BigInt(digits) >> 64n > 0n) throw invalid(`value of ${name} exceeds u64::MAX`)
    rest = rest.slice(digits.length)
    if (index < NUMBER_NAMES.length - 1) {
      if (rest[0] !== '.') throw unexpected(`${rest === '' ? 'while parsing' : 'after'} ${name}`)
      rest = rest.slice(1)
    } else if (rest[0] === '-') throw invalid('pre-release versions are not supported')
    else if (rest[0] === '+') throw invalid('build metadata is not supported')
    else if (rest !== '') throw unexpected(`after ${name}`)
    return BigInt(digits)
  })
}

function compareWith(version: string): number {
  const gaps = parseVersion(version).map((number, index) => (FORGE_VERSION[index] ?? 0n) - number)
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
      () => `${FORGE_VERSION.join('.')}+${FORGE_BUILD}`,
    ),
    cheat(
      'foundryVersionCmp(string version) view returns (int256)',
      'Gives 1 if that version of forge is newer than `version`, -1 if it is older, and else 0.',
      (_, [version]) => compareWith(version),
    ),
    cheat(
      'foundryVersionAtLeast(string version) view returns (bool)',
      'Tells whether that version of forge is `version` or newer.',
      (_, [version]) => compareWith(version) >= 0,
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
