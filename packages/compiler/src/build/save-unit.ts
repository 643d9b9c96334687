import { join } from 'node:path'
import type { Hex } from '../config/values.ts'
import { writeAtomically } from '../files.ts'
import type { SolcContract, SolcOutput } from '../solc/run.ts'
import { withImports } from '../sources/graph.ts'
import { forgeArtifact } from './artifact.ts'
import type { Target } from './jobs.ts'
import type { Request } from './request.ts'
import {
  artifactFile,
  astFile,
  codeFile,
  type StoredCode,
  type Unit,
  type UnitContract,
  unitFile,
} from './store.ts'

function summarise(name: string, { abi = [], evm = {} }: SolcContract): UnitContract {
  const links = [evm.bytecode, evm.deployedBytecode]
    .flatMap((bytecode) => Object.entries(bytecode?.linkReferences ?? {}))
    .flatMap(([source, libraries]) => Object.keys(libraries).map((one) => `${source}:${one}`))
  const selectors = Object.entries(evm.methodIdentifiers ?? {}).map(
    ([signature, selector]): [string, Hex] => [signature, `0x${selector}`],
  )
  return {
    name,
    hasCode: Boolean(evm.bytecode?.object),
    constructorTakesArguments: abi.some(
      (one) => one.type === 'constructor' && one.inputs.length > 0,
    ),
    selectors: Object.fromEntries(selectors),
    links: [...new Set(links)],
    errorsAndEvents: abi.filter((item) => item.type === 'error' || item.type === 'event'),
  }
}

/** Stores what solc made of one source. */
export function saveUnit(request: Request, { name, source }: Target, output: SolcOutput): Unit {
  const save = (file: string, content: unknown): void =>
    writeAtomically(join(request.directory, file), JSON.stringify(content))
  const reached = withImports([source]).flatMap(({ name }) => {
    const found = output.sources?.[name]
    return found ? { name, ...found } : []
  })
  const sourceIds = Object.fromEntries(reached.map(({ id, name }) => [id, name]))
  const contracts = Object.entries(output.contracts?.[source.name] ?? {})

  contracts.forEach(([, contract], position) => {
    const { metadata: _onlyForArtifacts, ...rest } = contract
    const artifact = forgeArtifact(contract, output.sources?.[source.name], request.artifactOutputs)
    save(codeFile({ unit: name, position }), { output: rest, sourceIds } satisfies StoredCode)
    save(artifactFile({ unit: name, position }), artifact)
  })
  if (request.outputs.includes('ast') && contracts.length > 0) {
    save(astFile(name), Object.fromEntries(reached.map(({ name, ast }) => [name, ast])))
  }
  const unit = { contracts: contracts.map(([name, contract]) => summarise(name, contract)) }
  save(unitFile(name), unit)
  return unit
}
