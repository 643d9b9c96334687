import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import solc from 'solc'
import { CHEATS_ADDRESS, defineCheatcodes, VM_ADDRESS } from '#cheatcodes'
import { withBuiltInFamilies } from '../../packages/cheatcodes/src/families/index.ts'
import { builtInFiles } from '../../packages/cheatcodes/src/generate/built-in-files.ts'
import { generateInterface } from '../../packages/cheatcodes/src/generate/solidity.ts'
import { DispatchTable, entriesOf, formatSelector } from '../../packages/cheatcodes/src/table.ts'

const OPTIONS = { name: 'Mine', description: 'Mine.', command: 'generate' }

function family(name, signatures, { description = 'Does it.', ...rest } = {}) {
  const cheats = (cheat) => signatures.map((text) => cheat(text, description, () => {}))
  return defineCheatcodes({ name, cheats, ...rest })
}

/** Compiles the interface, and requires solc to find the selectors that the table does. */
function compiled(families) {
  const content = generateInterface(families, OPTIONS)
  const input = {
    language: 'Solidity',
    sources: { 'Mine.sol': { content } },
    settings: { outputSelection: { '*': { '*': ['evm.methodIdentifiers'] } } },
  }
  const { errors = [], contracts } = JSON.parse(solc.compile(JSON.stringify(input)))
  expect(errors.map(({ formattedMessage }) => formattedMessage).join('\n')).to.equal('')
  const selectors = families
    .flatMap(entriesOf)
    .map(({ canonical, selector }) => [canonical, formatSelector(selector).slice(2)])
  expect(contracts['Mine.sol'].Mine.evm.methodIdentifiers).to.deep.equal(
    Object.fromEntries(selectors),
  )
  return content.replace(/\s+/g, ' ')
}

describe('generated files', () => {
  it('are up to date', () => {
    const onDisk = (path) => readFileSync(join(import.meta.dirname, '../..', path), 'utf8')
    const stale = [...builtInFiles()]
      .filter(([path, content]) => onDisk(path).replaceAll('\r\n', '\n') !== content)
      .map(([path]) => path)
    expect(stale, 'run `npm run generate`').to.deep.equal([])
  })

  it("declare Foundry's cheatcodes with the selectors that are served", () => {
    compiled(withBuiltInFamilies().filter(({ address }) => address === VM_ADDRESS))
  })
})

describe("the interface of a user's cheatcodes", () => {
  it('has their structs and enums, each once', () => {
    const types = ['enum Side { Buy, Sell }', 'struct Order { Side side; uint[2][] fills; }']
    const source = compiled([
      family('a', ['place(Order[] orders) payable returns (Side, string note)'], { types }),
      family('b', ['cancel(Order order)'], { types }),
    ])
    expect(source).to.include('struct Order { Side side; uint[2][] fills; }')
    expect(source).to.include(
      'function place(Order[] calldata orders) external payable returns (Side, string memory note);',
    )
  })

  it('makes a struct of each inline tuple', () => {
    const signatures = [
      'quote((address token, (uint8, bool)[] hops) route) view returns ((uint256 price))',
      'quote((bool isEmpty) route)',
    ]
    const source = compiled([
      family('a', signatures, { types: ['struct QuoteResult { bool a; }'] }),
    ])
    expect(source).to.include('struct QuoteRouteHops { uint8 field0; bool field1; }')
    expect(source).to.include('struct QuoteRoute { address token; QuoteRouteHops[] hops; }')
    expect(source).to.include(
      '(QuoteRoute calldata route) external view returns (QuoteResult2 memory)',
    )
    expect(source).to.include('function quote(QuoteRoute2 calldata route) external;')
  })

  it('renames parameters and members that Solidity would refuse', () => {
    const signature = 'wait(uint days, uint amount, (bool type) when) returns (uint amount)'
    const source = compiled([family('a', [signature])])
    expect(source).to.include('(uint days_, uint amount, WaitWhen calldata when)')
    expect(source).to.include('returns (uint amount_)')
    expect(source).to.include('{ bool type_; }')
  })

  it('keeps any description inside its comment', () => {
    const description = 'Asks @ada.\n} contract X {\u2028é \u202e*/'
    expect(compiled([family('a', ['ask()'], { description })])).to.include('Asks @ada. } contract')
  })

  it('refuses two meanings of one type name', () => {
    const families = ['bool', 'int8'].map((type) =>
      family(type, [], { types: [`struct Box { ${type} a; }`] }),
    )
    expect(() => generateInterface(families, OPTIONS)).to.throw(
      'the families "bool" and "int8" declare "Box" differently',
    )
  })
})

describe('the dispatch table', () => {
  it('finds each built-in cheatcode by its selector', () => {
    const table = new DispatchTable(withBuiltInFamilies())
    for (const entry of new DispatchTable(withBuiltInFamilies()).entries()) {
      expect(table.find(entry.family.address, entry.selector)).to.equal(entry)
    }
    expect(table.find(VM_ADDRESS, 0)).to.equal(undefined)
  })

  it('is not misled by a stale selector list', () => {
    const signatures = ['getLabel(address)', 'label(address,string)']
    const reordered = family('labels', signatures, { address: VM_ADDRESS })
    expect(new DispatchTable([reordered]).find(VM_ADDRESS, 0xc657c718).name).to.equal('label')
  })

  for (const address of [CHEATS_ADDRESS, VM_ADDRESS]) {
    it(`refuses a user's cheatcode whose selector is taken at ${address}`, () => {
      const custom = [family('mine', ['deal(address who, uint amount)'], { address })]
      expect(() => new DispatchTable(withBuiltInFamilies(custom), custom)).to.throw(
        /"deal\(address,uint256\)" in the family "\w+" and .* share the selector 0xc88a5e6d/,
      )
    })
  }
})
