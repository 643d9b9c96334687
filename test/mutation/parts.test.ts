import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { expect } from 'chai'
import { CompileError } from '#compiler'
import { selectMutants } from '#mutation'
import { blame, partsOf } from '../../packages/mutation/src/builds/blame.ts'
import { instrument } from '../../packages/mutation/src/builds/switches.ts'
import { changedLines } from '../../packages/mutation/src/mutants/changed-lines.ts'
import { excludedLines } from '../../packages/mutation/src/mutants/exclusions.ts'
import { FileKeeper, restoreFiles } from '../../packages/mutation/src/trials/file-keeper.ts'
import { project } from '../compiler/project.ts'
import { commitAll, git } from './git.ts'

describe('comments that exclude lines from mutation', () => {
  const excluded = (...lines) => [...excludedLines('A.sol', lines.join('\n'))]

  it('cover their line, the next one or a range, and count for nothing in a string', () => {
    expect(
      excluded(
        'a; // mutation: disable-line',
        'b("// mutation: disable-line");',
        '/* mutation: disable-next-line',
        '*/',
        'c;',
        'd;',
        '// mutation: disable-start',
        'e;',
        '/// mutation: disable-end',
        'f;',
      ),
    ).to.deep.equal([1, 5, 7, 8, 9])
  })

  it('are refused when misspelt or left open', () => {
    expect(() => excluded('', '// mutation: disable-next')).to.throw(/^A.sol:2: .* is unknown/)
    expect(() => excluded('// mutation: disable-start')).to.throw(/^A.sol:1: add a/)
  })
})

describe('the lines that have changed since a ref', () => {
  const numbered = (name) =>
    Array.from({ length: 6 }, (_, line) => `${name} ${line + 1}\n`).join('')

  it("are the branch's own, through renames and in files that git does not know", () => {
    const { root, write, path } = project(
      Object.fromEntries(['a', 'b', 'c'].map((name) => [`app/${name}.sol`, numbered(name)])),
    )
    commitAll(root)
    git(root, 'checkout', '-b', 'base')
    write({ 'app/c.sol': 'changed after the branch left' })
    commitAll(root)
    git(root, 'checkout', '-b', 'feature', 'HEAD~')
    git(root, 'mv', 'app/b.sol', 'app/é [b].sol')
    write({ 'app/é [b].sol': numbered('b').replace('b 2', 'new') })
    commitAll(root)
    write({
      'app/a.sol': numbered('a').replace('a 1\n', '').replace('a 5', 'x\ny'),
      'app/d.sol': '',
    })

    const changed = changedLines(path('app'), 'base', ['a.sol', 'é [b].sol', 'c.sol', 'd.sol'])
    const lines = [...changed].map(([name, has]) => [name, [1, 2, 3, 4, 5, 6].filter(has)])
    expect(Object.fromEntries(lines)).to.deep.equal({
      'a.sol': [4, 5],
      'é [b].sol': [2],
      'd.sol': [1, 2, 3, 4, 5, 6],
    })
    expect(() => changedLines(root, '--all', [])).to.throw('git cannot tell what has changed')
  })
})

describe('the mutants that are selected', () => {
  const contract = (name) => `contract ${name} { uint x; function f() external { x++; delete x; } }`
  const FORMS = `type Sum is uint;
  using {join as +, join as *, same as -} for Sum global;
  function join(Sum a, Sum) pure returns (Sum) { return a; }
  function same(Sum a) pure returns (Sum) { return a; }
  contract Forms {
    function operators(Sum a) external pure { a + a; }
    function tuples(uint a, address b, function() internal returns (uint8, bool) pair) internal {
      (a, b) = (a, b);
      (uint c, , bytes4 d) = (a, b, msg.sig);
      (c, ) = pair();
    }
    function pay(uint) external payable {}
    function tries(uint a, Forms[] memory all) external {
      try Forms(msg.sender).pay{value: a - 1}(a - 2) {} catch {}
      try all[a - 3].pay(a) {} catch {}
    }
  }`
  const text = contract('A') + contract('B') + FORMS
  const shares = []
  before(async () => {
    const files = { 'src/A.sol': text, 'src/Other.sol': contract('A') }
    const opened = { config: project(files).config(), build: { sources: Object.keys(files) } }
    const scope = { pathPattern: 'src/A*', contractPattern: '^(A|Forms)$' }
    for (const index of [1, 2]) {
      shares.push((await selectMutants(opened, { ...scope, shard: { index, count: 2 } })).mutants)
    }
  })

  const changesIn = (name) =>
    shares
      .flat()
      .sort((left, right) => left.index - right.index)
      .filter(({ start }) =>
        text.startsWith(`  function ${name}(`, text.lastIndexOf('  function ', start)),
      )
      .map((mutant) => `${text.slice(mutant.site.start, mutant.site.end)} -> ${mutant.text}`)

  it('are those of the files and contracts that are named, shared out among shards', () => {
    const names = shares.map((mutants) =>
      mutants
        .filter(({ contract }) => contract !== 'Forms')
        .map(({ source, contract, index }) => `${source}:${contract} ${index}`),
    )
    expect(names).to.deep.equal([['src/A.sol:A 0', 'src/A.sol:A 2'], ['src/A.sol:A 1']])
  })

  it("lie in the target, the options and the arguments of a try's call", () => {
    expect(changesIn('tries')).to.deep.equal([
      'Forms(msg.sender) -> tx.origin',
      'a - 1 -> a + 1',
      'a - 2 -> a + 2',
      'all[a - 3] -> a + 3',
    ])
  })

  it('swap a user-defined operator only for one that its type has', () => {
    expect(changesIn('operators')).to.deep.equal(['a + a; -> a * a'])
  })

  it('put zeros into the assignments of tuples', () => {
    expect(changesIn('tuples')).to.deep.equal([
      '(a, b) = (a, b); -> 0',
      '(a, b) = (a, b); -> address(0)',
      'a -> 0',
      'msg.sig -> bytes4(0)',
      '(c, ) = pair(); -> (uint8(0), false)',
    ])
  })
})

describe('a shared build that does not compile', () => {
  const text = '/* ééé */ contract A { function f() { a; b; } function g() { c; } }'
  const mutants = ['a;', 'b;', 'c;'].map((statement, index) => {
    const range = { start: text.indexOf(statement), end: text.indexOf(statement) + 2 }
    const site = { ...range, form: 'statement' }
    return { ...range, text: `new${index};`, source: 'A.sol', index, site }
  })
  const [a, b, c] = mutants
  const instrumented = instrument(text, mutants)

  function refusalAt(word, code?) {
    const place = word && { source: 'A.sol', offset: Buffer.from(instrumented).indexOf(word) }
    const error = new CompileError([{ severity: 'error', text: 'Bad\nhere', code, ...place }])
    return blame(error, mutants, new Map([['A.sol', instrumented]]))
  }

  it("is a mutant's fault only if its own code has an error that it would have alone", () => {
    expect([...refusalAt('new1', 1234).invalid]).to.deep.equal([[b, 'Bad']])
    for (const { invalid, suspects } of [refusalAt('new1'), refusalAt('b;', 1234)]) {
      expect([[...invalid], [...suspects]]).to.deep.equal([[], [b]])
    }
  })

  it('is split at the function that solc names, or else in half, down to one site', () => {
    expect(partsOf(mutants, refusalAt('f()'))).to.deep.equal([[a, b], [c]])
    expect(partsOf(mutants, refusalAt(undefined))).to.deep.equal([[a], [b, c]])
    expect(partsOf([a, b], refusalAt('f()'))).to.deep.equal([[a], [b]])
    expect(partsOf([a], refusalAt('f()'))).to.deep.equal([])
  })
})

it('puts back the files of a thread that was ended in the middle of a test', () => {
  const { path } = project({ 'data/file': 'first' })
  const safe = { folder: path('safe'), lock: new Int32Array(new SharedArrayBuffer(4)) }
  const { keep } = new FileKeeper(safe)
  for (const name of ['data/file', 'data/file', 'data/new']) {
    keep(path(name))
    writeFileSync(path(name), 'wrong')
  }
  keep(path('data'))
  rmSync(path('data'), { recursive: true })

  restoreFiles(safe)
  expect(readFileSync(path('data/file'), 'utf8')).to.equal('first')
  expect(existsSync(path('data/new'))).to.equal(false)
})
