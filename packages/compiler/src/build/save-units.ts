import { join } from 'node:path'
import type { AbiParameter } from 'abitype'
import type { Hex } from '../config/values.ts'
import type { LinkedSources } from '../dynamic-linking/link.ts'
import { writeSealed } from '../sealed.ts'
import type { SolcContract, SolcOutput } from '../solc/run.ts'
import { withImports } from '../sources/graph.ts'
import { forgeArtifact } from './artifact.ts'
import type { Request, Target } from './request.ts'
import { artifactFile, codeFile, fileOf, type StoredCode, type UnitContract } from './store.ts'

/** Such as `(address,uint256)`, as a signature has it. */
export function typeList(parameters: readonly AbiParameter[]): string {
  const types = parameters.map((one) =>
    'components' in one ? one.type.replace('tuple', typeList(one.components)) : one.type,
  )
  return `(${types.join(',')})`
}

function summarise(name: string, { abi = [], evm = {} }: SolcContract): UnitContract {
  const links = [evm.bytecode, evm.deployedBytecode]
    .flatMap((bytecode) => Object.entries(bytecode?.linkReferences ?? {}))
    .flatMap(([source, libraries]) => Object.keys(libraries).map((one) => `${source}:${one}`))
  const selectors = Object.entries(evm.methodIdentifiers ?? {}).map(
    ([signature, selector]): [string, Hex] => [signature, `0x${selector}`],
  )
  const inAbi = new Set(
    abi.map((one) => one.type === 'function' && one.name + typeList(one.inputs)),
  )
  return {
    name,
    hasCode: Boolean(evm.bytecode?.object),
    constructorTakesArguments: abi.some(
      (one) => one.type === 'constructor' && one.inputs.length > 0,
    ),
    selectors: Object.fromEntries(selectors),
    outsideAbi: selectors.map(([signature]) => signature).filter((one) => !inAbi.has(one)),
    links: [...new Set(links)],
    errorsAndEvents: abi.filter((item) => item.type === 'error' || item.type === 'event'),
  }
}

/** Stores what one run of solc made of its targets, and fills in their units. */
export function saveUnits(
  request: Request,
  targets: readonly Target[],
  output: SolcOutput,
  linkedPaths: LinkedSources['linkedPaths'],
): void {
  const save = (file: string, content: unknown): void =>
    writeSealed(join(request.directory, file), content)

  for (const target of targets) {
    const { name: unit, source } = target
    const sourceIds: StoredCode['sourceIds'] = {}
    const parts = withImports([source])
    for (const { name } of parts) {
      const found = output.sources?.[name]
      if (found) sourceIds[found.id] = name
    }
    const contracts = Object.entries(output.contracts?.[source.name] ?? {})
    contracts.forEach(([, contract], position) => {
      const { metadata: _onlyForArtifacts, ...rest } = contract
      const artifact = forgeArtifact(contract, output.sources?.[source.name], request.outputs)
      save(codeFile({ unit, position }), { output: rest, sourceIds } satisfies StoredCode)
      save(artifactFile({ unit, position }), artifact)
    })
    const linked = new Set(parts.flatMap(({ name }) => linkedPaths.get(name) ?? []))
    target.unit = {
      linkedPaths: linked.size > 0 ? [...linked] : undefined,
      contracts: contracts.map(([name, contract]) => summarise(name, contract)),
    }
    save(fileOf(unit), target.unit)
  }
}
