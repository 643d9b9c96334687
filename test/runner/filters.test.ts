// The expected matches are those of forge 1.7.1.
import { posix, win32 } from 'node:path'
import { expect } from 'chai'
import { globMatcher } from '#compiler'
import { patternMatcher } from '../../packages/project/src/rust-regex.ts'

describe('a glob', () => {
  const names = ['Bar', 'Foo', '[x]', 'unit/Foo', 'é']
  const picked = (glob, root, paths) =>
    names.filter((name) => globMatcher(glob, root, paths)(`test/${name}.t.sol`)).join(' ')

  for (const [glob, expected] of Object.entries({
    'test/[!F]*.t.sol': 'Bar [x] unit/Foo é',
    'test/[^F]*.t.sol': 'Bar [x] unit/Foo é',
    'test/[A-C]*': 'Bar',
    'test/[!]]oo*': 'Foo',
    'test/[[]x[]]*': '[x]',
    'test/\\[x\\]*': '[x]',
    'test/??.t.sol': 'é',
    'test/**/Foo*': 'Foo unit/Foo',
    'test/***/Foo*': 'unit/Foo',
    'test/{Foo,unit/{Foo,B}}.t.sol': 'Foo unit/Foo',
    'test/{,unit/}Foo*': 'unit/Foo',
    'test/{**/,x}Bar*': 'Bar',
    './test/F*': 'Foo',
    '/project/test/F*': 'Foo',
    'test/(Foo|Bar).t.sol': '',
    'test/[[:upper:]]*': '',
    '!test/Foo*': '',
  })) {
    it(`${glob} picks ${expected || 'nothing'}`, () => {
      expect(picked(glob, '/project', posix)).to.equal(expected)
    })
  }

  it('is refused if globset refuses it', () => {
    for (const glob of ['test/[F', 'test/{F', 'test/F}', 'test/[z-a]', 'test\\']) {
      expect(() => picked(glob, '/project', posix)).to.throw(`"${glob}" is not a glob: its`)
    }
  })

  it('may have backslashes on Windows', () => {
    for (const glob of ['test\\unit\\*', '.\\test\\unit\\Foo.t.sol', 'C:\\project\\test\\u*']) {
      expect(picked(glob, 'C:\\project', win32)).to.equal('unit/Foo')
    }
    expect(globMatcher('*/unit/*', 'C:\\', win32)('C:\\test\\unit\\Foo.t.sol')).to.equal(true)
  })
})

describe("a filter in Rust's syntax", () => {
  const signatures = ['testZ9()', 'test_$(bytes[])', 'test_Add(uint8)', 'test_add()']

  for (const [pattern, expected] of Object.entries({
    'test_[[:lower:]]': 'test_add',
    'test_[[:^lower:]]': 'test_$ test_Add',
    '\\Atest_a': 'test_add',
    '8\\)\\z': 'test_Add',
    '(?i)ADD': 'test_Add test_add',
    'test_(?i)ADD': 'test_Add test_add',
    '(?i:TEST)_a': 'test_add',
    '(?i)TEST_(?-i)A': 'test_Add',
    '((?i)T)est_A': 'test_Add',
    '(?i)test_[^a]': 'test_$',
    '\\p{Lu}\\d': 'testZ9',
    '\\pL\\pN\\(': 'testZ9',
    'add\\>': 'test_add',
    '(?P<n>Z)9': 'testZ9',
    '\\x{5A}': 'testZ9',
    '\\[]': 'test_$',
    '[]]': 'test_$',
    '[a-c-_]A': 'test_Add',
    '[[a-c][Z]]9': 'testZ9',
    '\\_a': 'test_add',
  })) {
    it(`${pattern} picks ${expected}`, () => {
      const names = signatures.filter(patternMatcher(pattern)).map((each) => each.split('(')[0])
      expect(names.join(' ')).to.equal(expected)
    })
  }

  it('is refused if it cannot be translated', () => {
    for (const [pattern, fault] of Object.entries({
      '[a-z&&[^a]]': '"&&" is not supported',
      '(?x)a b': 'the flag "x" is not supported',
      '[[:foo:]]': 'there is no class [:foo:]',
      '[a': 'a "[" has no "]"',
      '\\Q': 'Invalid escape',
    })) {
      expect(() => patternMatcher(pattern)).to.throw(`cannot filter by "${pattern}": ${fault}`)
    }
  })
})
