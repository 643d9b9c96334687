import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'chai'
import { compilerFlags, foundryBinary } from '../../bench/forge.ts'
import { cheatvm, start, testsIn } from '../cli/cheatvm.ts'
import { SUITE, startNode } from './node.ts'

function summarise(run) {
  const rows = [...testsIn(run)].map(([name, { status, reason, kind }]) => [
    name,
    [status, reason, kind.Unit?.gas].join(' | '),
  ])
  return Object.fromEntries(rows)
}

describe('forks, beside forge on one anvil', function () {
  this.timeout(300_000)
  let node: Awaited<ReturnType<typeof startNode>>
  let scratch: string

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'cheatvm-fork-'))
    await cheatvm(['build'], { cwd: SUITE })
    node = await startNode()
  })

  after(() => {
    node?.stop()
    rmSync(scratch, { recursive: true })
  })

  const RUNS = {
    'the fork cheatcodes': () => ['--match-path', 'test/Forks.t.sol'],
    '--fork-url': () => [
      '--match-contract',
      'Launched',
      '--fork-url',
      node.url,
      '--fork-block-number',
      '2',
    ],
  }
  for (const [name, flagsOf] of Object.entries(RUNS)) {
    it(`gives forge's verdicts, reasons and gas for ${name}, on both engines`, async () => {
      const flags = ['test', '--json', '--no-storage-caching', '-j', '1', ...flagsOf()]
      const env = { ...node.env, FOUNDRY_CACHE_PATH: 'cache/forge', FOUNDRY_OUT: 'out/forge' }
      const forge = await start(foundryBinary('forge'), [...flags, ...compilerFlags(SUITE)], {
        cwd: SUITE,
        env,
      }).ended
      const expected = summarise(forge)
      for (const [test, summary] of Object.entries(expected)) {
        expect(summary, test).to.match(test.includes('mustFail') ? /^Failure/ : /^Success/)
      }
      for (const engine of ['wasm', 'reference']) {
        const run = await cheatvm([...flags, '--engine', engine], {
          cwd: SUITE,
          env: { ...node.env, XDG_CACHE_HOME: scratch },
        })
        expect(summarise(run), engine).to.deep.equal(expected)
      }
    })
  }
})
