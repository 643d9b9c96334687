/** The inverse of a value between 1 and a prime, by Euclid's algorithm. */
export function invert(value: bigint, prime: bigint): bigint {
  let [larger, smaller, previous, factor] = [prime, value, 0n, 1n]
  while (smaller > 1n) {
    const quotient = larger / smaller
    ;[larger, smaller] = [smaller, larger - quotient * smaller]
    ;[previous, factor] = [factor, previous - quotient * factor]
  }
  return factor < 0n ? factor + prime : factor
}
