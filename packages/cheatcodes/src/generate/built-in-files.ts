import { type Address, checksumAddress } from '#evm'
import { CHEATS_ADDRESS, VM_ADDRESS } from '../addresses.ts'
import { withBuiltInFamilies } from '../families/index.ts'
import { generateAssertionsContract } from './assertions-contract.ts'
import { generateConsoleLibrary } from './console-library.ts'
import { generateReference, type ReferenceSection } from './reference.ts'
import { generateSelectorList } from './selector-list.ts'
import { generateInterface } from './solidity.ts'

const command = 'npm run generate'

function sectionAt(address: Address, name: string, owner: string): ReferenceSection {
  return {
    name,
    description: `${owner} cheatcodes, at \`${checksumAddress(address)}\`.`,
    families: withBuiltInFamilies().filter((family) => family.address === address),
  }
}

/** The generated files of this repository, by their path from its root. */
export function builtInFiles(): Map<string, string> {
  const vm = sectionAt(VM_ADDRESS, 'Vm', "Foundry's")
  const sections = [sectionAt(CHEATS_ADDRESS, 'Cheats', "cheatvm's own"), vm]
  return new Map([
    ...sections.map(({ name, description, families }): [string, string] => [
      `contracts/${name}.sol`,
      generateInterface(families, { name, description, command }),
    ]),
    ['contracts/Assertions.sol', generateAssertionsContract(command)],
    ['contracts/console.sol', generateConsoleLibrary(command)],
    ['packages/cheatcodes/src/vm-selectors.ts', generateSelectorList(vm.families, command)],
    ['docs/cheatcodes.md', generateReference(sections, command)],
  ])
}
