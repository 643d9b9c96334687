import { expect } from 'chai'
import { fixture } from '../cli/fixtures.ts'
import { argumentsOf, callsOf, campaigns } from './campaigns.ts'

const PLANTED = 'test/Planted.t.sol'

function missed(results) {
  return Object.keys(results).filter((name) => !results[name].counterexample)
}

describe('guidance', () => {
  let bugs
  before(async () => {
    bugs = await fixture('bugs')
  })

  for (const seed of [1, 2, 3, 4, 5]) {
    it(`finds every planted bug with seed ${seed}, and shrinks it`, async () => {
      const results = await campaigns(bugs, `${PLANTED} --fuzz-seed ${seed} -j 1`)
      expect(Object.keys(results)).to.have.length(10)
      expect(missed(results)).to.deep.equal([])
      expect(argumentsOf(results['PlantedInputs.testFuzz_narrowRange'])).to.equal('5000000101')
      expect(argumentsOf(results['PlantedInputs.testFuzz_arrayShape'])).to.equal('[1, 0, 0]')
      expect(callsOf(results['PlantedSequence.invariant_staysShut'])).to.deep.equal([
        'first(48151623)',
        'second(27182818)',
        'third(31415926)',
      ])
      expect(callsOf(results['PlantedSameSender.invariant_solvent'])).to.deep.equal([
        `put(${2n ** 60n})`,
        'take()',
      ])
    })
  }

  it('finds each of the other bugs with at least two of three seeds', async () => {
    const misses = []
    for (const seed of [1, 2, 3]) {
      const results = await campaigns(bugs, `--no-match-path ${PLANTED} --fuzz-seed ${seed} -j 1`)
      expect(Object.keys(results)).to.have.length.above(40)
      misses.push(...missed(results))
      for (const name of [
        'Shortest5Lock',
        'Shortest3Settings',
        'Shortest2Total',
        'Shortest8Dance',
      ]) {
        const calls = callsOf(results[`${name}.invariant_holds`])
        expect(calls, name).to.have.length(Number(name.match(/\d+/)[0]))
      }
    }
    expect(misses.filter((name, index) => misses.indexOf(name) < index)).to.deep.equal([])
  })

  for (const profile of ['unoptimized', 'ir']) {
    it(`reads the comparisons of ${profile} code`, async () => {
      const results = await campaigns(bugs, `${PLANTED} --fuzz-seed 1 --profile ${profile} -j 1`)
      expect(Object.keys(results)).to.have.length(10)
      expect(missed(results)).to.deep.equal([])
    })
  }

  it('is turned off by --no-guidance, which leaves the dictionary', async () => {
    const results = await campaigns(bugs, '--mc PlantedInputs --fuzz-seed 1 --no-guidance -j 1')
    expect(missed(results)).to.include('PlantedInputs.testFuzz_computedAtRunTime')
    expect(missed(results)).to.not.include('PlantedInputs.testFuzz_valueInStorage')
  })

  it('gives one result for one seed, whatever the threads and the filter', async () => {
    const flags = '--mc Planted|Text|Lock|Settings --fuzz-seed 7'
    const alone = await campaigns(bugs, `${flags} -j 1`)
    expect(await campaigns(bugs, `${flags} -j 3`)).to.deep.equal(alone)
    const some = await campaigns(bugs, `${flags} --mt byteByByte|invariant_holds -j 1`)
    expect(Object.keys(some)).to.have.length(3)
    expect(alone).to.deep.include(some)
  })
})
