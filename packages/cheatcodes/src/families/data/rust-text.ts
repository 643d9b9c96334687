// Text operations as Rust has them, where JavaScript's differ in ways that a test can see.

const WHITE_SPACE = /\p{White_Space}/u

export function trimEnd(text: string): string {
  let end = text.length
  while (end > 0 && WHITE_SPACE.test(text.charAt(end - 1))) end--
  return text.slice(0, end)
}

/** Unlike `String.prototype.trim`, it removes U+0085 and keeps a byte-order mark. */
export function trim(text: string): string {
  return trimEnd(text.replace(/^\p{White_Space}+/u, ''))
}

/** An empty delimiter matches around every character, at both ends too. */
export function split(text: string, delimiter: string): string[] {
  return delimiter === '' ? ['', ...text, ''] : text.split(delimiter)
}

/** Orders by code points, where JavaScript orders by UTF-16 units. */
export function compareText(left: string, right: string): number {
  let index = 0
  while (index < left.length && left[index] === right[index]) index++
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1)
}

/** Reads digits after `0x`, `0o`, `0b` or no prefix. Undefined past 256 bits, however far past. */
export function parseNatural(prefix: string, digits: string): bigint | undefined {
  const significant = digits.replace(/^0+/, '')
  const value = significant.length > 256 ? undefined : BigInt(`${prefix}0${significant}`)
  return value === BigInt.asUintN(256, value ?? 0n) ? value : undefined
}

/** The shortest digits that identify a finite number, written out with no exponent. */
export function formatFloat(value: number): string {
  const sign = value < 0 || Object.is(value, -0) ? '-' : ''
  const [mantissa = '', exponent] = Math.abs(value).toExponential().split('e')
  const digits = mantissa.replace('.', '')
  const point = Number(exponent) + 1
  if (point <= 0) return `${sign}0.${'0'.repeat(-point)}${digits}`
  if (point >= digits.length) return sign + digits.padEnd(point, '0')
  return `${sign}${digits.slice(0, point)}.${digits.slice(point)}`
}
