// cheatvm answers every precompile itself, so the CLI never calls ethereumjs's curves. But they are
// set up as ethereumjs loads, which would take a tenth of a short run.

import { sep } from 'node:path'
import type { Plugin } from 'esbuild'
import { SECP256K1_ORDER } from '../packages/evm/src/crypto/secp256k1.ts'

/** What ethereumjs imports, and as much of it as it touches while it loads. */
const STAND_INS: Readonly<Record<string, string>> = {
  './noble.js': 'export class NobleBLS {}; export class NobleBN254 {}',
  '@noble/curves/nist.js': 'export const p256 = {}',
  '@noble/curves/secp256k1.js': `export const secp256k1 = { Point: { CURVE: () => ({ n: ${SECP256K1_ORDER}n }) } }`,
  debug: 'export default () => () => {}',
}

export const leaveOutUnused: Plugin = {
  name: 'unused-imports',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /noble|^debug$/ }, ({ path, importer }) =>
      path in STAND_INS && importer.includes(`${sep}@ethereumjs${sep}`)
        ? { path, namespace: 'stand-in' }
        : undefined,
    )
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({ contents: STAND_INS[path] }))
  },
}
