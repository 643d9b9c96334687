import { fromHex, type Hex } from '#evm'
import { type AbiParameter, parseAbiFields } from '../../abi/types.ts'
import { tryDecode } from '../../format/decoding.ts'
import type { Artifact } from '../../settings.ts'
import type { CodeKind } from './artifact-code.ts'

/** The share of bytes that may differ, which leaves room for metadata and immutables. */
const TOLERANCES: Record<CodeKind, number> = { creationCode: 0.1, deployedCode: 0.15 }

function shareOfDifferences(left: Uint8Array, right: Uint8Array): number {
  const longest = Math.max(left.length, right.length)
  const shortest = Math.min(left.length, right.length)
  let differences = longest - shortest
  if (differences > 32 && differences * 10 > longest) return 1
  for (let index = 0; index < shortest; index++) if (left[index] !== right[index]) differences++
  return differences / longest
}

function withoutArguments({ abi }: Artifact, code: Uint8Array, size: number): Uint8Array {
  const items = abi as readonly { type: string; inputs: AbiParameter[] }[]
  const inputs = items.find(({ type }) => type === 'constructor')?.inputs
  if (!inputs || code.length <= size) return code
  return tryDecode(parseAbiFields(inputs), code, size) ? code.subarray(0, size) : code
}

/** The artifact whose code is most like the given code. */
export function findSimilarCode(
  artifacts: readonly Artifact[],
  hex: Hex,
  kind: CodeKind,
): Artifact | undefined {
  const code = fromHex(hex)
  let best: { artifact: Artifact; share: number } | undefined
  for (const artifact of artifacts) {
    const own = fromHex(artifact[kind] ?? '0x')
    if (own.length === 0) continue
    const given = kind === 'creationCode' ? withoutArguments(artifact, code, own.length) : code
    const share = shareOfDifferences(own, given)
    if (share <= TOLERANCES[kind] && share < (best?.share ?? 1)) best = { artifact, share }
  }
  return best?.artifact
}
