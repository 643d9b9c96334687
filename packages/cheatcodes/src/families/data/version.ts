const NUMBER_NAMES = ['major', 'minor', 'patch'].map((part) => `${part} version number`)

/**
 * Reads `major.minor.patch`, and throws what `invalid` makes of a fault in the words of Rust's semver
 * crate. The suffix, which names a pre-release or a build, starts with its `-` or `+`.
 */
export function parseVersion(
  text: string,
  invalid: (reason: string) => Error,
): { numbers: bigint[]; suffix: string } {
  let rest = text
  const unexpected = (place: string): Error =>
    invalid(`unexpected ${rest === '' ? 'end of input' : `character '${[...rest][0]}'`} ${place}`)
  if (text === '') throw invalid('empty string, expected a semver version')
  const numbers = NUMBER_NAMES.map((name, index) => {
    const [digits] = /^\d+/.exec(rest) ?? []
    if (!digits) throw unexpected(`while parsing ${name}`)
    if (/^0\d/.test(digits)) throw invalid(`invalid leading zero in ${name}`)
    if (BigInt(digits) >> 64n > 0n) throw invalid(`value of ${name} exceeds u64::MAX`)
    rest = rest.slice(digits.length)
    if (index < NUMBER_NAMES.length - 1) {
      if (rest[0] !== '.') throw unexpected(`${rest === '' ? 'while parsing' : 'after'} ${name}`)
      rest = rest.slice(1)
    } else if (/^[^-+]/.test(rest)) throw unexpected(`after ${name}`)
    return BigInt(digits)
  })
  return { numbers, suffix: rest }
}
