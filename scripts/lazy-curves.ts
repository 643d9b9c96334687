import type { Plugin } from 'esbuild'

/** An object that loads a module's export when it is first looked into. */
function lazy(load: string): string {
  return `(() => {
    let loaded
    return new Proxy({}, { get: (_, key) => (loaded ??= ${load})[key] })
  })()`
}

const CURVES: Record<string, string> = {
  'bn254.js': 'bn254',
  'nist.js': 'p256',
  'secp256k1.js': 'secp256k1',
}
const SECP256K1_ORDER = '0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n'

/** What ethereumjs gets in place of a module that builds an elliptic curve as it loads. */
function standIn(path: string, importer: string): string | undefined {
  const curve = CURVES[path.replace('@noble/curves/', '')]
  // This file reads only the order, and does so as it loads.
  if (curve && importer.endsWith('constants.js')) {
    return `export const secp256k1 = { Point: { CURVE: () => ({ n: ${SECP256K1_ORDER} }) } }`
  }
  if (curve) return `export const ${curve} = ${lazy(`require('${path}').${curve}`)}`
  if (!/bls12_381[\\/]index\.js$/.test(importer)) return undefined
  // The EVM calls `init` as it is made, and this implementation has none.
  return `export function NobleBLS() {
    const bls = ${lazy(`new (require('${path}').NobleBLS)()`)}
    return new Proxy({}, { get: (_, key) => (key === 'init' ? undefined : bls[key]) })
  }`
}

/** ethereumjs builds four curves as it loads, which takes a tenth of a short run. Few tests use one. */
export const lazyCurves: Plugin = {
  name: 'lazy-curves',
  setup(build) {
    build.onResolve(
      { filter: /^@noble\/curves\/|^\.\/noble\.js$/ },
      ({ path, importer, resolveDir, namespace }) => {
        const isFromEthereumjs = namespace === 'file' && importer.includes('@ethereumjs')
        const contents = isFromEthereumjs ? standIn(path, importer) : undefined
        return contents === undefined
          ? undefined
          : {
              path: `${importer}/${path}`.replace(/.*@ethereumjs/, ''),
              namespace: 'lazy',
              pluginData: { contents, resolveDir },
            }
      },
    )
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ pluginData }) => pluginData)
  },
}
