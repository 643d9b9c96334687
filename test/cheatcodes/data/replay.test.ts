import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { startVm, useFolder } from './vm.ts'

describe('the replay of a transaction', () => {
  const folder = useFolder()

  async function start() {
    const filePermissions = [{ path: folder.path, access: 'read-write' }] as const
    const { vm, cheats } = await startVm({ root: folder.path, filePermissions, allowsFfi: true })
    cheats.tape.startRecording()
    return { vm, cheats }
  }

  const effects: [string, ...unknown[]][] = [
    ['writeFile', 'made', ''],
    ['writeLine', 'made', ''],
    ['writeJson', '{}', 'made'],
    ['writeJson', '1', 'made', '.a'],
    ['writeToml', '{}', 'made'],
    ['writeToml', '1', 'made', '.a'],
    ['ffi', ['touch', 'made']],
  ]
  for (const call of effects) {
    it(`does not repeat ${call[0]} with ${call.length - 1} arguments`, async () => {
      const { vm, cheats } = await start()
      await vm(...call)
      await vm('removeFile', 'made')
      await cheats.tape.play(() => vm(...call))
      expect(readdirSync(folder.path)).to.eql([])
    })
  }

  it('leaves the environment alone', async () => {
    const { vm, cheats } = await start()
    await vm('setEnv', 'STAGE', 'first')
    await vm('setEnv', 'STAGE', 'second')
    await cheats.tape.play(() => vm('setEnv', 'STAGE', 'first'))
    expect(cheats.settings.environmentVariables.get('STAGE')).to.equal('second')
  })

  it('reads what the first run read', async () => {
    const { vm, cheats } = await start()
    writeFileSync(join(folder.path, 'a'), 'before')
    const read = async () => [await vm('readFile', 'a'), await vm('unixTime')]
    const first = await read()
    await vm('writeFile', 'a', 'after')
    await vm('sleep', 2)
    expect(await cheats.tape.play(read)).to.eql(first)
  })
})
