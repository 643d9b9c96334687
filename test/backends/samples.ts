// For each cheatcode that both backends serve, a call that succeeds.

import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { AbiCoder, toBeHex, Wallet } from 'ethers'
import { project } from '../compiler/project.ts'
import { calldata } from '../runtime/hosts.ts'

export const STRANGER = '0x000000000000000000000000000000000000beef'
export const PROBE = '0x5fbdb2315678afecb367f032d93f642f64180aa3'

const ONE = toBeHex(1, 32)
const WALLET = new Wallet(ONE)
const PUBLIC_KEY = WALLET.signingKey.publicKey
const GENERATOR = {
  X: BigInt(`0x${PUBLIC_KEY.slice(4, 68)}`),
  Y: BigInt(`0x${PUBLIC_KEY.slice(68)}`),
  Z: 1n,
}
const RUN = join(
  import.meta.dirname,
  '../suites/data/fixtures/broadcast/Deploy.s.sol/31337/run-100.json',
)

/** A value of each type, under a key that the cheatcodes for that type have in their names. */
const VALUES = {
  Bool: true,
  Uint: 1,
  Int: -1,
  Address: STRANGER,
  Bytes32: ONE,
  String: 'a',
  Bytes: '0x01',
}
const typeIn = (name) => Object.keys(VALUES).find((type) => name.includes(type)) ?? 'Uint'

export const folder = project({
  'src/Box.sol': 'contract Box { uint256 held; constructor() payable {} }',
  'broadcast/Deploy.s.sol/31337/run-100.json': readFileSync(RUN),
  'utils/JsonBindings.sol': 'string constant schema_Box = "Box(uint256 a)";',
})

export function boxArtifact() {
  const artifactPath = folder.path('out/Box.sol/Box.json')
  const { abi, bytecode, deployedBytecode, storageLayout } = folder.json('out/Box.sol/Box.json')
  const code = { creationCode: bytecode.object, deployedCode: deployedBytecode.object }
  return {
    name: 'Box',
    sourcePath: 'src/Box.sol',
    artifactPath,
    abi,
    storageLayout,
    immutableRanges: [],
    ...code,
  }
}

export function configure(url) {
  folder.write({
    'foundry.toml': `[profile.default]
ffi = true
extra_output = ["storageLayout"]
fs_permissions = [{ access = "read-write", path = "." }]
no_storage_caching = true
[rpc_endpoints]
node = "${url}"`,
  })
}

/** Gives both backends the same files, whatever the call before did to them. */
export function resetFiles() {
  for (const name of ['data', '0']) rmSync(folder.path(name), { recursive: true, force: true })
  folder.write({
    'data/file': '{"a":1}',
    'data/toml': 'a = 1',
    'data/allocs': `{"${STRANGER}":{"balance":"0x5"}}`,
  })
  symlinkSync('nothing', folder.path('data/link'))
}

function documentFor(name) {
  const value = VALUES[typeIn(name)]
  if (/Keys/.test(name)) return { b: 1 }
  return /Array/.test(name) ? [value] : value
}

/** By parameter name, where any value of its type would not do. */
function byParameter({ name, inputs }, known) {
  const hasKey = inputs.some((input) => input.name === 'key')
  const document = JSON.stringify(documentFor(name))
  const fallback = inputs.at(-1)?.type
  const scalar = fallback?.element ?? fallback
  const envOr = { bool: 'Bool', address: 'Address', fixedBytes: 'Bytes32', bytes: 'Bytes' }[
    scalar?.kind
  ]
  const paths = { readLink: 'data/link', createDir: 'data/new', writeToml: 'data/toml' }
  const { r, s, yParity } = WALLET.authorizeSync({
    address: STRANGER,
    nonce: 0,
    chainId: inputs.length > 1 ? 0 : 31337,
  }).signature
  return {
    json:
      hasKey || name.startsWith('write') || name === 'parseJson' ? `{"a":${document}}` : document,
    toml: `a = ${document.replace(':', '=')}`,
    key: '.a',
    valueKey: '.a',
    typeDescription: name === 'parseTomlType' && !hasKey ? 'Box(uint256 a)' : 'uint256',
    typeNameOrDefinition: 'Box(uint256 a)',
    typeName: 'Box',
    bindingsPath: 'utils/JsonBindings.sol',
    abiEncodedData: ONE,
    jsonData: JSON.stringify({
      types: { EIP712Domain: [], Box: [{ name: 'a', type: 'uint256' }] },
      primaryType: 'Box',
      domain: {},
      message: { a: 1 },
    }),
    stringifiedValue: String(VALUES[typeIn(name)]),
    name: `SAMPLE_${name === 'envOr' ? (envOr ?? 'Uint') : name === 'setEnv' ? 'Set' : typeIn(name)}`,
    delim: ',',
    path: paths[name] ?? (name.endsWith('Dir') ? 'data' : 'data/file'),
    linkPath: 'data/link',
    pathToAllocsJson: 'data/allocs',
    pathToStateJson: 'data/state',
    artifactPath: 'Box',
    code: known.creationCode,
    deployedCode: known.deployedCode,
    variableName: 'held',
    contractName: 'Vault',
    chainId: 31337n,
    txType: 1n,
    chainAlias: 'anvil',
    rpcAlias: 'node',
    urlOrAlias: 'node',
    forkId: 0n,
    txHash: known.transaction,
    method: 'eth_chainId',
    params: '[]',
    commandInput: ['echo', { ffiUint: '1', ffiBytes: '0x01' }[name] ?? 'a'],
    mnemonic: `${'test '.repeat(11)}junk`,
    derivationPath: "m/44'/60'/0'/0/",
    language: 'english',
    signer: WALLET.address.toLowerCase(),
    signedDelegation: { v: BigInt(yParity), r, s, nonce: 0n, implementation: STRANGER },
    nonce: name.includes('Delegation') ? 0n : 1n,
    max: 5n,
    rlp: '0xc101',
    evm: 'prague',
    version: '1.0.0',
    char: 'a',
    skipTest: false,
    ...Object.fromEntries(
      ['', '1', '2'].flatMap((suffix) =>
        Object.entries(GENERATOR).map(([axis, value]) => [`point${axis}${suffix}`, value]),
      ),
    ),
    ...(name === 'copyFile' && { from: 'data/file', to: 'data/copy' }),
    ...(name === 'serializeJson' && { value: '{}' }),
    ...(name === 'serializeJsonType' && {
      value: AbiCoder.defaultAbiCoder().encode(['uint256'], [1]),
    }),
  }
}

/** Which of an assertion's first two arguments must be the greater. */
function biasOf(name, index) {
  if (/^assert(NotEq|Gt)/.test(name)) return index === 0 ? 1 : 0
  return /^assert(Lt|False)/.test(name) && index === (name.includes('Lt') ? 1 : 0) ? 1 : 0
}

/** A value of a type. Samples with different numbers differ. */
export function sampleOf(type, number) {
  const values = {
    uint: () => BigInt(number),
    int: () => BigInt(number),
    address: () => (number === 1 ? STRANGER : PROBE),
    bool: () => number === 1,
    string: () => String(number),
    bytes: () => toBeHex(number, 1),
    fixedBytes: () => toBeHex(number, type.size),
    array: () => Array.from({ length: type.length ?? 2 }, () => sampleOf(type.element, number)),
    tuple: () => type.fields.map((field) => sampleOf(field.type, number)),
  }
  return values[type.kind]()
}

/** `known` has the code of `Box`, and a transaction of the chain. */
export function soundArguments(entry, known) {
  const named = byParameter(entry, known)
  return entry.inputs.map(({ name, type }, index) => {
    if (entry.name.startsWith('assert') || !(name in named))
      return sampleOf(type, 1 + biasOf(entry.name, index))
    return type.kind === 'tuple' ? Object.values(named[name]) : named[name]
  })
}

/** The calls that must come before a cheatcode, each as a transaction. */
export function preludeOf({ name, family }, known) {
  if (['forks', 'rpc'].includes(family.name)) {
    const select = calldata('createSelectFork(string,uint256)', 'node', name === 'transact' ? 0 : 1)
    return name.startsWith('create') ? [] : [select]
  }
  if (family.name === 'environment') {
    return Object.entries(VALUES).map(([type, value]) =>
      calldata('setEnv(string,string)', `SAMPLE_${type}`, String(value)),
    )
  }
  if (name === 'difficulty') return [calldata('setEvmVersion(string)', 'london')]
  if (family.name === 'signatures') return [calldata('rememberKey(uint256)', 1)]
  if (family.name === 'stateSnapshots')
    return [calldata('snapshotState()'), calldata('snapshotState()')]
  if (name === 'getStorageSlots')
    return [calldata('etch(address,bytes)', STRANGER, known.deployedCode)]
  return []
}
