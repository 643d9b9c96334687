import { join } from 'node:path'
import type { Hex } from '../config/values.ts'
import { ProjectError } from '../errors.ts'
import { readText } from '../files.ts'
import { memoize } from '../memoize.ts'
import { readSealed } from '../sealed.ts'
import type { SolcBytecode } from '../solc/run.ts'
import { codeFile, fileOf, type Index, type IndexedContract, type StoredCode } from './store.ts'
import {
  type Build,
  type BuildDescriptor,
  type Code,
  type Contract,
  type ContractDetails,
  qualifiedName,
} from './types.ts'

function read<T>(directory: string, file: string): T {
  const content = readSealed<T>(join(directory, file))
  if (content !== undefined) return content
  throw new ProjectError(
    `${join(directory, file)} was removed or damaged during the run. Run again.`,
  )
}

function link(bytecode: SolcBytecode = {}, addresses: ReadonlyMap<string, Hex>): Code {
  const { linkReferences = {}, immutableReferences = {}, sourceMap = '' } = bytecode
  let hex = bytecode.object ?? ''
  for (const [source, libraries] of Object.entries(linkReferences)) {
    for (const [name, places] of Object.entries(libraries)) {
      const address = (addresses.get(`${source}:${name}`) as Hex).slice(2)
      for (const { start } of places) {
        hex = hex.slice(0, start * 2) + address + hex.slice(start * 2 + address.length)
      }
    }
  }
  // A small Buffer is a view of a shared pool, which would travel with it to a worker.
  const bytes = new Uint8Array(Buffer.from(hex, 'hex'))
  return { bytes, linkReferences, immutableReferences, sourceMap }
}

export function buildFromIndex(descriptor: BuildDescriptor, index: Index): Build {
  const { directory, out } = descriptor
  const contracts = index.contracts.map((one) => ({
    ...one,
    artifactPath: join(out, one.artifact),
  }))
  const libraries = index.libraries.map(({ contract, address }) => ({
    contract: contracts[contract] as Contract,
    address,
  }))
  const addresses = new Map(
    libraries.map(({ contract, address }) => [qualifiedName(contract), address]),
  )
  // By path, so that a contract that was sent from another thread is found too.
  const byPath = new Map(contracts.map((contract) => [contract.artifactPath, contract]))
  const indexed = ({ artifactPath, id }: Contract): IndexedContract => {
    const found = byPath.get(artifactPath)
    if (!found) throw new Error(`${id} is not part of this build`)
    return found
  }
  const details = memoize((file): ContractDetails => {
    const { output, sourceIds } = read<StoredCode>(directory, file)
    return {
      abi: output.abi ?? [],
      creation: link(output.evm?.bytecode, addresses),
      deployed: link(output.evm?.deployedBytecode, addresses),
      sourceIds,
      output,
    }
  })

  return {
    descriptor,
    contracts,
    libraries,
    sources: Object.keys(index.sources),
    sourceText: (source) => readText(index.sources[source] ?? join(descriptor.root, source)),
    errorsAndEvents: () => ({ errors: index.errors, events: index.events }),
    details: (contract) => details(codeFile(indexed(contract))),
  }
}

/** Opens a build that `compile` made, as a worker does. */
export function openBuild(descriptor: BuildDescriptor): Build {
  return buildFromIndex(descriptor, read<Index>(descriptor.directory, fileOf(descriptor.index)))
}
