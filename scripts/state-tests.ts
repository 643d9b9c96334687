// Runs a folder of Ethereum's GeneralStateTests on the wasm engine: npm run state-tests -- FOLDER

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { Chain, type Hardfork } from '#evm'
import type { Fixture } from './state-tests/fixture.ts'
import { runCase } from './state-tests/run-case.ts'

const HARDFORKS: Record<string, Hardfork> = {
  Istanbul: 'istanbul',
  Berlin: 'berlin',
  London: 'london',
  Merge: 'paris',
  Paris: 'paris',
  Shanghai: 'shanghai',
  Cancun: 'cancun',
}

const EXCLUSIONS = [
  {
    files:
      /(RevertInCreateInInit|create2collisionStorage|dynamicAccountOverwriteEmpty|\/InitCollision)/,
    reason: 'as under forge, an account that has only storage can be created over (no EIP-7610)',
  },
  {
    files: /CALLBlake2f_MaxRounds/,
    reason: "ethereumjs's precompile would take hours over 2^32 rounds",
  },
  {
    files: /randomStatetest177\.json/,
    reason: 'it runs 11 MB of init code, which is over the limit of 4 MiB',
  },
]

const [folder] = process.argv.slice(2)
if (!folder) throw new Error('name a folder of GeneralStateTests: npm run state-tests -- FOLDER')

const chain = new Chain({ codeSizeLimit: 24_576, memoryLimit: 1 << 30 })
chain.keepsLogs = true
const genesis = chain.mark()
const counts: Record<string, { passed: number; failed: number }> = {}

for (const file of globSync('**/*.json', { cwd: folder }).sort()) {
  const exclusion = EXCLUSIONS.find(({ files }) => files.test(file))
  if (exclusion) {
    console.log(`${file} is left out: ${exclusion.reason}`)
    continue
  }
  const fixtures: Record<string, Fixture> = JSON.parse(readFileSync(join(folder, file), 'utf8'))
  for (const fixture of Object.values(fixtures)) {
    for (const [network, expectations] of Object.entries(fixture.post)) {
      const hardfork = HARDFORKS[network]
      if (!hardfork) continue
      counts[hardfork] ??= { passed: 0, failed: 0 }
      for (const [index, expected] of expectations.entries()) {
        genesis.rollBack()
        chain.usePrecompilesOf(hardfork)
        chain.hardfork = hardfork
        const fault = await runCase(chain, fixture, expected)
        counts[hardfork][fault ? 'failed' : 'passed']++
        if (fault) console.log(`${file}, ${network} case ${index}: ${fault}`)
      }
    }
  }
}

console.table(counts)
const tallies = Object.values(counts)
if (tallies.length === 0 || tallies.some(({ failed }) => failed > 0)) process.exitCode = 1
