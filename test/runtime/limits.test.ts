import { expect } from 'chai'
import { createRuntime } from '#api'
import { project } from '../compiler/project.ts'
import { STRANGER } from './anvil.ts'
import { ENGINES, rejection, root } from './hosts.ts'

const REMEDY = 'createRuntime({ chainLimits: false })'
/** Deploys 32 KiB. */
const LARGE = '0x6180006000f3'
const EXCESSES = {
  code: [{ data: LARGE }, '24576 bytes'],
  'the code of an inner creation': [
    { data: `0x65${LARGE.slice(2)}5f526006601a5ff06015575f5ffd5b` },
    '24576 bytes',
  ],
  'init code': [{ data: new Uint8Array(49_153) }, 'limit of 49152'],
  'a gas limit': [{ to: STRANGER, gas: 30_000_000 }, 'cap of 16777216'],
  'the gas that is used': [{ data: '0x5f6230000052' }, '16777216 gas'],
}

const failureOf = (sending) => sending.then(({ reason }) => reason, String)

for (const engine of ENGINES) {
  describe(`the limits of a real chain, on the ${engine} engine`, () => {
    for (const [title, [message, limit]] of Object.entries(EXCESSES)) {
      it(`apply to ${title}, and the error names the option that lifts them`, async () => {
        const limited = await createRuntime({ root, engine })
        expect(await failureOf(limited.send(message)))
          .to.include(limit)
          .and.include(REMEDY)
        const free = await createRuntime({ root, engine, chainLimits: false })
        expect(await failureOf(free.send(message))).to.equal(undefined)
      })
    }
  })
}

describe('the limits of a real chain', () => {
  it('are those of the hardfork', async () => {
    const { send } = await createRuntime({ root, hardfork: 'paris' })
    const message = { data: new Uint8Array(49_153), gas: 30_000_000 }
    expect((await send(message)).status).to.equal('success')
    const { message: refusal } = await rejection(send({ ...message, gas: 30_000_001 }))
    expect(refusal).to.include("above the block's, 30000000").and.include(REMEDY)
    const early = await createRuntime({ root, hardfork: 'homestead' })
    expect((await early.send({ data: LARGE })).status).to.equal('success')
  })

  it('follow foundry.toml', async () => {
    const { root } = project({
      'foundry.toml': '[profile.default]\ncode_size_limit = 32768\nblock_gas_limit = 8000000',
    })
    const { send } = await createRuntime({ root })
    expect((await send({ data: LARGE })).status).to.equal('success')
    expect(await failureOf(send({ to: STRANGER, gas: 8_000_001 }))).to.include("block's, 8000000")
  })

  it('take only true or false', async () => {
    const { message } = await rejection(createRuntime({ root, chainLimits: 'false' }))
    expect(message).to.include('chainLimits must be true or false')
  })
})
