import { checksumAddress } from '#evm'
import { parseAbiType } from '../abi/types.ts'
import { CONSOLE_ADDRESS } from '../addresses.ts'
import { type ConsoleFunction, consoleFunctions } from '../format/console-functions.ts'
import { capitalize, declareParameter, generatedFile, indent, spaced } from './source-text.ts'

/** Types that `log` itself leaves out, since a literal would fit too many overloads. */
const BYTES_TYPE = /^bytes\d*$/

function plumbing(): string[][] {
  return [
    [`address private constant CONSOLE = ${checksumAddress(CONSOLE_ADDRESS)};`],
    [
      'function call(bytes memory payload) private view {',
      '    assembly ("memory-safe") {',
      '        pop(staticcall(gas(), CONSOLE, add(payload, 32), mload(payload), 0, 0))',
      '    }',
      '}',
    ],
    [
      '/// Passes `call` off as pure, so that pure functions can log.',
      'function send(bytes memory payload) private pure {',
      '    function(bytes memory) view asView = call;',
      '    function(bytes memory) pure asPure;',
      '    assembly ("memory-safe") {',
      '        asPure := asView',
      '    }',
      '    asPure(payload);',
      '}',
    ],
  ]
}

/** `log(uint256)` is also `logUint`, and so on for every function of one value. */
function namesOf({ name, types }: ConsoleFunction): string[] {
  const [type] = types
  if (name !== 'log' || type === undefined || types.length > 1) return [name]
  const typedName = `log${capitalize(type.replace('256', ''))}`
  return BYTES_TYPE.test(type) ? [typedName] : [name, typedName]
}

function declare(solidityName: string, { name, types }: ConsoleFunction): string[] {
  const parameters = types.map((type, index) =>
    declareParameter(parseAbiType({ type }), type, 'memory', `p${index}`),
  )
  const args = [`"${name}(${types.join(',')})"`, ...types.map((_, index) => `p${index}`)]
  return [
    `function ${solidityName}(${parameters.join(', ')}) internal pure {`,
    `    send(abi.encodeWithSignature(${args.join(', ')}));`,
    '}',
  ]
}

export function generateConsoleLibrary(command: string): string {
  const functions = [...consoleFunctions()].flatMap((entry) =>
    namesOf(entry).map((name) => declare(name, entry)),
  )
  return generatedFile(command, [
    '/// Prints from Solidity. A leading string may hold %s, %d, %i, %o, %x, %e and %18e.',
    'library console {',
    ...indent(spaced([...plumbing(), ...functions])),
    '}',
  ])
}
