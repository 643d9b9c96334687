/**
 * The integer square root, by Newton's method from a floating-point guess that is too high.
 *
 * @param {bigint} value
 * @returns {bigint}
 */
export function sqrt(value) {
  let root = BigInt(Math.ceil(Math.sqrt(Number(value)) * 1.000001))
  while (root * root > value) root = (root + value / root) / 2n
  return root
}
