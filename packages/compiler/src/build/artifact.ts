import type { SolcBytecode, SolcContract } from '../solc/run.ts'

/** A contract's file in `out`. */
export interface Artifact {
  bytecode?: SolcBytecode
  deployedBytecode?: SolcBytecode
  rawMetadata?: string
  [field: string]: unknown
}

const ABI_ORDER = ['constructor', 'fallback', 'receive', 'function', 'event', 'error']

/** solc's outputs under the names that artifacts give them, where `extra_output` asks. */
const EXTRAS: Record<string, (contract: SolcContract) => Artifact> = {
  'evm.assembly': ({ evm }) => ({ assembly: evm?.assembly }),
  'evm.legacyAssembly': ({ evm }) => ({ legacyAssembly: evm?.legacyAssembly }),
  'evm.gasEstimates': ({ evm }) => ({ gasEstimates: evm?.gasEstimates }),
  'evm.bytecode.opcodes': ({ evm }) => ({ opcodes: evm?.bytecode?.opcodes }),
  'evm.bytecode.generatedSources': ({ evm }) => ({
    generatedSources: evm?.bytecode?.generatedSources,
  }),
  'evm.bytecode.functionDebugData': ({ evm }) => ({
    functionDebugData: evm?.bytecode?.functionDebugData,
  }),
}

function compact(bytecode: SolcBytecode | undefined): SolcBytecode | undefined {
  if (!bytecode) return undefined
  const { object = '', sourceMap, linkReferences = {}, immutableReferences = {} } = bytecode
  return {
    object: `0x${object}`,
    sourceMap,
    linkReferences,
    ...(Object.keys(immutableReferences).length > 0 && { immutableReferences }),
  }
}

/** forge's parsed copy leaves out the colon that solc puts after an empty context. */
function parseMetadata(raw: string): unknown {
  const metadata = JSON.parse(raw)
  const { settings } = metadata
  settings.remappings &&= settings.remappings.map((text: string) => text.replace(/^:/, ''))
  return metadata
}

/** A contract in forge's artifact format. */
export function forgeArtifact(
  contract: SolcContract,
  source: { id: number; ast?: unknown } | undefined,
  extraOutputs: readonly string[],
): Artifact {
  const { abi, evm, metadata } = contract
  const extras = extraOutputs
    .filter((name) => name !== 'abi' && name !== 'metadata')
    .map(
      (name) =>
        EXTRAS[name]?.(contract) ?? { [name]: name === 'ast' ? source?.ast : contract[name] },
    )
  return {
    abi: abi?.toSorted(
      (left, right) => ABI_ORDER.indexOf(left.type) - ABI_ORDER.indexOf(right.type),
    ),
    bytecode: compact(evm?.bytecode),
    deployedBytecode: compact(evm?.deployedBytecode),
    methodIdentifiers: evm?.methodIdentifiers,
    rawMetadata: metadata || undefined,
    metadata: metadata ? parseMetadata(metadata) : undefined,
    ...Object.assign({}, ...extras),
    id: source?.id,
  }
}

/** The extension and the content of the file that an entry of `extra_output_files` asks for. */
export function extraFile(artifact: Artifact, output: string): [string, string] | undefined {
  const json = (value: unknown): string | undefined => JSON.stringify(value, undefined, 2)
  const files: Record<string, () => [string, unknown]> = {
    abi: () => ['abi.json', json(artifact.abi)],
    metadata: () => ['metadata.json', json(artifact.metadata)],
    ir: () => ['ir', artifact.ir],
    irOptimized: () => ['iropt', artifact.irOptimized],
    'evm.assembly': () => ['asm', artifact.assembly],
    'evm.legacyAssembly': () => ['legacyAssembly.json', json(artifact.legacyAssembly)],
    'evm.bytecode': () => ['bin', artifact.bytecode?.object?.slice(2)],
    'evm.deployedBytecode': () => ['deployed-bin', artifact.deployedBytecode?.object?.slice(2)],
  }
  const [extension, content] = files[output.replace(/\.object$/, '')]?.() ?? []
  return extension && typeof content === 'string' ? [extension, content] : undefined
}
