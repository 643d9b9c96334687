import { expect } from 'chai'
import {
  allocateVariables,
  SharedVariables,
} from '../../../packages/project/src/chain/shared-variables.ts'
import { refusal, startVm } from './vm.ts'

describe('environment variables', () => {
  const start = (memory = allocateVariables()) =>
    startVm({ environmentVariables: new SharedVariables([['Path', 'old']], memory) })

  it('keep what each of two chains sets, up to their limit', async () => {
    const memory = allocateVariables()
    const [{ vm: one }, { vm: other }] = [await start(memory), await start(memory)]
    await one('setEnv', 'A', '1')
    await other('setEnv', 'Path', 'new')
    expect(await refusal(one('setEnv', 'A', 'x'.repeat(16 << 20)))).to.include('limit of 16 MiB')
    expect([await other('envString', 'A'), await one('envString', 'Path')]).to.eql(['1', 'new'])
  })

  it('ignore the case of a name on Windows only', async () => {
    const { vm, cheats } = await start()
    const { platform } = process
    try {
      Object.defineProperty(process, 'platform', { value: 'linux' })
      expect(await vm('envExists', 'PATH')).to.equal(false)
      Object.defineProperty(process, 'platform', { value: 'win32' })
      expect(await vm('envString', 'PATH')).to.equal('old')
      await vm('setEnv', 'path', 'new')
      expect([...cheats.settings.environmentVariables]).to.eql([['Path', 'new']])
    } finally {
      Object.defineProperty(process, 'platform', { value: platform })
    }
  })
})
