// `dynamic_test_linking`: tests and scripts get the code of `src` from cheatcodes, and do not embed it.

import type { Config } from '../config/settings.ts'
import { isInside } from '../files.ts'
import type { SolcOutput } from '../solc/run.ts'
import type { Source } from '../sources/graph.ts'
import { applyEdits, type Edit, undoEditsInSourceMap } from './edits.ts'
import { importsFirst, type Numbering, testsAmong } from './numbering.ts'
import { ContractRewriter, type Declared, encoderPath, encoderSource } from './rewrite.ts'
import type { Node } from './syntax.ts'

export interface LinkedSources {
  /** The text for solc of each source unit, new ones included. */
  texts: ReadonlyMap<string, string>
  edits: ReadonlyMap<string, readonly Edit[]>
  /** The contracts that each edited source gets from cheatcodes, as `source:name`. */
  linkedPaths: ReadonlyMap<string, readonly string[]>
}

/** What inherits from a contract of this name is a script, wherever it lies. */
const SCRIPT_BASE = 'Script'

/** `analyse` runs solc as far as the ASTs of the named sources. */
export async function linkDynamically(
  config: Config,
  sources: readonly Source[],
  originals: ReadonlyMap<string, string>,
  numbering: Numbering,
  analyse: (names: string[]) => Promise<SolcOutput>,
): Promise<LinkedSources> {
  const texts = new Map(originals)
  const edits = new Map<string, Edit[]>()
  const linkedPaths = new Map<string, string[]>()
  const tests = testsAmong(config, sources)
  if (tests.length === 0) return { texts, edits, linkedPaths }

  const reached = importsFirst(tests)
  const isInSrc = ({ path }: Source): boolean => isInside(config.src, path)
  const hasScriptBase = ({ file }: Source): boolean =>
    config.linksSparingly === true && file.contracts.some(({ name }) => name === SCRIPT_BASE)
  const own = reached.filter(
    (source) => tests.includes(source) || isInSrc(source) || hasScriptBase(source),
  )
  const output = await analyse(own.map(({ name }) => name))
  const declared = new Map(
    reached.map((source) => {
      const first = numbering.get(source.name) as number
      // Faulty sources have no AST. They go on unchanged, for solc to report.
      const { nodes = [] } = (output.sources?.[source.name]?.ast ?? {}) as Node
      const text = Buffer.from(originals.get(source.name) as string)
      const contracts = nodes
        .filter(({ nodeType }) => nodeType === 'ContractDefinition')
        .map(
          (node, index): Declared => ({
            node,
            source: source.name,
            text,
            number: first + index,
          }),
        )
      return [source, contracts]
    }),
  )
  const linkable = new Map(
    own
      .filter(isInSrc)
      .flatMap((source) => declared.get(source) ?? [])
      .map((contract) => [contract.node.id, contract]),
  )

  const scriptBases = new Set(
    [...declared.values()].flat().flatMap(({ node }) => (node.name === SCRIPT_BASE ? node.id : [])),
  )
  const isScript = ({ path }: Source, { node }: Declared): boolean =>
    isInside(config.script, path) ||
    (node.linearizedBaseContracts ?? []).slice(1).some((id) => scriptBases.has(id))

  for (const test of tests) {
    const contracts = declared.get(test) ?? []
    // forge leaves alone a whole file in which something inherits from a contract of `src`.
    const bases = contracts.flatMap(({ node }) => node.linearizedBaseContracts ?? [])
    if (bases.some((id) => linkable.has(id))) continue
    const rewriters = contracts
      .filter((contract) => !config.linksSparingly || !isScript(test, contract))
      .map((contract) => new ContractRewriter(contract, linkable, config.linksSparingly))
      .filter((rewriter) => rewriter.edits.length > 0)
    if (rewriters.length === 0) continue

    for (const contract of rewriters.flatMap(({ encoded }) => [...encoded])) {
      texts.set(encoderPath(contract), encoderSource(contract))
    }
    const { text } = contracts[0] as Declared
    const trailer = rewriters
      .map((rewriter) => rewriter.trailer)
      .sort()
      .join('')
    const changes = rewriters
      .flatMap((rewriter) => rewriter.edits)
      .concat({ start: text.length, end: text.length, text: trailer })
      .sort((left, right) => left.start - right.start)
    edits.set(test.name, changes)
    linkedPaths.set(
      test.name,
      rewriters.flatMap(({ paths }) => [...paths]),
    )
    texts.set(test.name, applyEdits(text, changes))
  }
  return { texts, edits, linkedPaths }
}

/** Makes the source maps in `output` point into the files as the user wrote them. */
export function restoreSourceMaps(output: SolcOutput, { edits }: LinkedSources): void {
  if (edits.size === 0) return
  const byFile = new Map(
    [...edits].map(([name, all]) => [output.sources?.[name]?.id as number, all]),
  )
  for (const { evm } of Object.values(output.contracts ?? {}).flatMap(Object.values)) {
    for (const code of [evm?.bytecode, evm?.deployedBytecode]) {
      if (code?.sourceMap) code.sourceMap = undoEditsInSourceMap(code.sourceMap, byFile)
    }
  }
}
