import { type Address, asBuffer, equalBytes, fromHex, toHex } from '#evm'
import type { HookContext } from '../../define.ts'
import type { Artifact } from '../../settings.ts'
import { findSimilarCode } from '../data/similar-code.ts'

/** Code that mentions one of these slots is taken for the proxy of that name (EIP-1967, EIP-1822). */
const PROXIES = [
  {
    slot: '360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc',
    name: 'TransparentUpgradeableProxy',
  },
  {
    slot: 'c5f16f0fcc639fa48a6947836d9850f504798523bf8c9a3a87d5876cf622bcf7',
    name: 'UUPSUpgradeable',
  },
]

function withoutImmutables({ immutableRanges }: Artifact, code: Uint8Array): Uint8Array {
  const blanked = Uint8Array.from(code)
  for (const { start, length } of immutableRanges) blanked.fill(0, start, start + length)
  return blanked
}

function wasDeployedFrom(artifact: Artifact, code: Uint8Array): boolean {
  const compiled = fromHex(artifact.deployedCode ?? '0x')
  return compiled.length === code.length && equalBytes(compiled, withoutImmutables(artifact, code))
}

/** The project's contract that an account runs, or else the one most like it. */
export function identifyContract(
  { world, settings }: HookContext<unknown>,
  address: Address,
): Artifact | undefined {
  if (!settings.knowsArtifacts) return undefined
  world.warm(address)
  const code = world.code(address)
  if (code.length === 0) return undefined
  const artifacts = settings.artifacts()
  const proxies = PROXIES.filter(({ slot }) => asBuffer(code).includes(slot, 'hex'))
  return (
    artifacts.find((artifact) => proxies.some(({ name }) => name === artifact.name)) ??
    artifacts.find((artifact) => wasDeployedFrom(artifact, code)) ??
    findSimilarCode(artifacts, toHex(code), 'deployedCode')
  )
}
