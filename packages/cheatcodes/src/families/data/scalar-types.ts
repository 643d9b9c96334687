/** The types that have a cheatcode of their own in each group, such as `envUint` or `parseJsonBool`. */
export const SCALAR_TYPES = [
  { name: 'Bool', type: 'bool' },
  { name: 'Uint', type: 'uint256' },
  { name: 'Int', type: 'int256' },
  { name: 'Address', type: 'address' },
  { name: 'Bytes32', type: 'bytes32' },
  { name: 'String', type: 'string' },
  { name: 'Bytes', type: 'bytes' },
] as const

export type ScalarType = (typeof SCALAR_TYPES)[number]['type']
