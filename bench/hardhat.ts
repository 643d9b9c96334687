// Times the kinds of work in a mocha test beside Hardhat 3, which is no dependency of ours: it needs
// Node 22, and takes 300 MB. In a folder of your own, install hardhat, chai, ethers and
// @nomicfoundation/hardhat-{ethers,ethers-chai-matchers,network-helpers}. Then, under Node 22:
// npm run bench -- --only Hardhat --hardhat FOLDER

import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { median } from './measure.ts'

/** The most that we aim to take of Hardhat's CPU time. */
const TARGETS = { Transaction: 0.35, Read: 0.6, 'Fixture restore': 0.2, 'Caught revert': 0.5 }
const PROJECT = join(import.meta.dirname, 'hardhat')

const require = createRequire(import.meta.url)
const env = {
  ...process.env,
  // Under CI, Hardhat also leaves out the request for its banner.
  CI: 'true',
  HARDHAT_DISABLE_TELEMETRY: 'true',
  SOLC_PATH: require.resolve('solc/soljson.js'),
  SOLC_VERSION: require('solc/package.json').version,
}

function node(cwd: string, ...args: string[]): string {
  return execFileSync(process.execPath, args, { cwd, env, encoding: 'utf8' })
}

/** A built copy of the project that finds its packages in `installation`. */
function setUpHardhat(installation: string, root: string): void {
  cpSync(PROJECT, root, { recursive: true })
  writeFileSync(join(root, 'package.json'), '{ "name": "bench", "type": "module" }')
  symlinkSync(resolve(installation, 'node_modules'), join(root, 'node_modules'), 'junction')
  node(root, 'node_modules/hardhat/dist/src/cli.js', 'build')
}

/** Without an `installation` of Hardhat it gives our times alone. */
export function hardhatRows(
  installation: string | undefined,
  pairs: number,
): Record<string, object> {
  const root = mkdtempSync(join(tmpdir(), 'cheatvm-bench-'))
  const rows: Record<string, object> = {}
  try {
    if (installation) setUpHardhat(installation, root)
    for (const [kind, target] of Object.entries(TARGETS)) {
      console.error(`Timing ${kind}`)
      const times = Array.from({ length: pairs }, () => ({
        ours: Number(node(PROJECT, 'work.mjs', 'cheatvm/hardhat', kind)),
        theirs: installation ? Number(node(root, 'work.mjs', 'hardhat', kind)) : Number.NaN,
      }))
      const ratios = times
        .map(({ ours, theirs }) => ours / theirs)
        .sort((left, right) => left - right)
      rows[kind] = {
        'cheatvm µs': Math.round(median(times.map(({ ours }) => ours))),
        ...(installation && {
          'Hardhat µs': Math.round(median(times.map(({ theirs }) => theirs))),
          ratio: Number(median(ratios).toFixed(2)),
          spread: `${ratios[0]?.toFixed(2)} to ${ratios.at(-1)?.toFixed(2)}`,
          target,
        }),
      }
    }
  } finally {
    rmSync(root, { recursive: true })
  }
  if (!installation) console.error('Hardhat was not timed. bench/hardhat.ts says how to add it.')
  return rows
}
