import { expect } from 'chai'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'

const SOURCES = ['src/Math.sol', 'src/Vault.sol', 'test/Lines.t.sol']

/** The frames inside each test's own, innermost first. A `// #tag` in the sources marks each line. */
const FRAMES = {
  test_require: 'Vault.deposit#nothing',
  test_secondRequire: 'Vault.deposit#unlucky',
  test_customError: 'Vault.checkBalance#short Vault.check#check Vault.withdraw#withdraw',
  test_overflow: 'Vault.deposit#add',
  test_index: 'Vault.item#item',
  test_assert: 'Vault.affirm#assert',
  test_modifier: 'Owned.onlyOwner#onlyOwner Vault.withdraw#withdrawHeader',
  test_modifierAfterBody: 'Vault.withinLimit#withinLimit Vault.deposit#depositHeader',
  test_library: 'Math.narrow#narrow Vault.pack#packFirst',
  test_librarySecondCall: 'Math.narrow#narrow Vault.pack#packSecond',
  test_linkedLibrary: 'Math.share#share Vault.split#split',
  test_freeFunction: 'halve#halve Vault.half#half',
  test_constructor: 'Vault.constructor#constructor',
  test_baseConstructor: 'Owned.constructor#baseConstructor',
  test_delegatecall: 'Vault.deposit#nothing Proxy.fallback#delegate',
  test_recursion: 'Vault.countDown#bottom Vault.countDown#recurse Vault.countDown#recurse',
  test_assembly: 'Vault.raw#assembly',
  test_outOfGas: 'Vault.spin#spin',
  test_firstTwin: 'Vault.twins#firstTwin',
  test_secondTwin: 'Vault.twins#secondTwin',
  test_thirdTwin: 'Vault.twins#thirdTwin',
  test_fourthTwin: 'Vault.twins#fourthTwin',
  test_first: 'Vault.first#first',
  test_second: 'Vault.second#second',
  test_caught: '',
  test_caughtWithoutData: '',
  test_caughtLowLevel: '',
  test_caughtSameMessage: 'LinesTest.swallow#swallow',
  test_rethrown: 'Vault.deposit#nothing',
  test_initialValue: 'Divider.constructor#initialValue',
  test_initialCall: 'halve#halve Halver.constructor#initialCall',
  test_afterInitialValue: 'Owned.onlyOwner#onlyOwner Guarded.constructor#guarded',
  test_baseArgument: 'halve#halve Orphan.constructor#baseArgument',
  test_noCode: '',
  test_precompile: '',
  test_assertion: 'LinesTest.same#same',
  test_failureFlag: '',
  testFuzz_limit: 'Vault.withinLimit#withinLimit Vault.deposit#depositHeader',
  invariant_small: '',
  setUp: 'Vault.constructor#constructor',
}

function placesOfTags(project) {
  return new Map(
    SOURCES.flatMap((path) =>
      project
        .read(path)
        .split('\n')
        .map((text, index) => [/\/\/ #(\w+)/.exec(text)?.[1], `${path}:${index + 1}`]),
    ),
  )
}

function expectFrames(project, run, names = Object.keys(FRAMES)) {
  const places = placesOfTags(project)
  const [actual, expected] = [{}, {}]
  for (const [id, { stack_trace }] of testsIn(run)) {
    const [, suite, name] = /:(\w+) (\w+)/.exec(id)
    actual[name] = stack_trace?.frames.map((frame) => `${frame.name} ${frame.path}:${frame.line}`)
    expected[name] = [...FRAMES[name].split(' ').filter(Boolean), `${suite}.${name}#${name}`].map(
      (frame) => frame.replace(/#(\w+)/, (_, tag) => ` ${places.get(tag)}`),
    )
  }
  expect(actual).to.have.keys(names)
  expect(actual).to.deep.equal(expected)
}

describe('stack traces', () => {
  let project
  before(async () => {
    project = await fixture('failures')
  })

  for (const profile of ['default', 'optimized', 'ir']) {
    it(`name the exact lines with the ${profile} profile`, async () => {
      expectFrames(project, await project.run(`test --json -j 1 --profile ${profile}`))
    })
  }

  it('are the same on the reference engine and the precompile backend', async () => {
    const names = ['test_customError', 'test_delegatecall', 'test_assertion', 'test_caughtLowLevel']
    const flags = `--json --mc LinesTest --mt ${names.join('|')} --profile ir`
    for (const choice of ['--engine reference', '--backend precompile']) {
      expectFrames(project, await project.run(`test ${flags} ${choice}`), names)
    }
  })

  it('are printed with no flag, with the source of the innermost line', async () => {
    const { stdout } = await project.run('test --mt test_library\\(')
    expect(stdout).to.include(
      [
        '  at Math.narrow (src/Math.sol:9)',
        '       if (value > 255) revert TooLarge(value); // #narrow',
        `  at Vault.pack (${placesOfTags(project).get('packFirst')})`,
      ].join('\n'),
    )
  })

  it('point out a callee without code', async () => {
    const { stdout } = await project.run('test --mt test_noCode|test_precompile')
    expect(stdout).to.match(/It called 0x0{36}dEaD, which has no code/)
    expect(stdout).to.include('test_precompile').and.not.include('0009, which has no code')
  })

  it('count lines in files with CRLF and a byte-order mark', async () => {
    const windows = await fixture('failures')
    for (const path of SOURCES) {
      windows.write({ [path]: `\ufeff${windows.read(path).replaceAll('\n', '\r\n')}` })
    }
    expectFrames(windows, await windows.run('test --json -j 1'))
  })
})
