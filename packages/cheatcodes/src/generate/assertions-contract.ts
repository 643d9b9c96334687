import { checksumAddress } from '#evm'
import { canonicalType } from '../abi/types.ts'
import { VM_ADDRESS } from '../addresses.ts'
import { assertions } from '../families/utility/assertions.ts'
import { entriesOf, type TableEntry } from '../table.ts'
import { declareParameter, generatedFile, indent, spaced } from './source-text.ts'

function forward({ name, inputs }: TableEntry): string[] {
  const parameters = inputs.map(({ type, name }) =>
    declareParameter(type, canonicalType(type), 'memory', name),
  )
  return [
    `function ${name}(${parameters.join(', ')}) internal pure {`,
    `    vm.${name}(${inputs.map((input) => input.name).join(', ')});`,
    '}',
  ]
}

/** The base contract through which a test writes `assertEq` for `vm.assertEq`. */
export function generateAssertionsContract(command: string): string {
  const constant = [`Vm internal constant vm = Vm(${checksumAddress(VM_ADDRESS)});`]
  return generatedFile(command, [
    'import {Vm} from "./Vm.sol";',
    '',
    '/// Gives a contract `vm`, and its assertions under their bare names.',
    'abstract contract Assertions {',
    ...indent(spaced([constant, ...entriesOf(assertions).map(forward)])),
    '}',
  ])
}
