// Node is told that it runs on Windows, and a script stands in for cmd.exe. So this shows what
// cmd.exe is asked to do, and not what it then does.

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { REPOSITORY, start } from '../../cli/cheatvm.ts'
import { useFolder } from './vm.ts'

describe('ffi on Windows', () => {
  const folder = useFolder()

  it('starts a .cmd file through cmd.exe, with its arguments as text', async () => {
    const [root, comspec] = [folder.path, join(folder.path, 'shell')]
    writeFileSync(comspec, '#!/bin/sh\nprintf "%s " "$@"', { mode: 0o755 })
    writeFileSync(join(root, 'tool.cmd'), '')
    const script = `
      import { refusal, startVm } from ${JSON.stringify(join(import.meta.dirname, 'vm.ts'))}
      const environmentVariables = new Map([['PATHEXT', '.exe;.cmd']])
      const { vm } = await startVm({ root: ${JSON.stringify(root)}, allowsFfi: true, environmentVariables })
      Object.defineProperty(process, 'platform', { value: 'win32' })
      console.log(Buffer.from((await vm('ffi', ['tool', 'a & b', '"c"'])).slice(2), 'hex').toString())
      console.log(await refusal(vm('ffi', ['tool', 'two\\nlines'])))`
    const flags = ['--import=tsx', '--input-type=module', '--eval', script]
    const run = await start(process.execPath, flags, { cwd: REPOSITORY, env: { comspec } }).ended
    const [started, refused] = run.stdout.split('\n')
    expect(started, run.stderr).to.include(`/c ""${join(root, 'tool.cmd')}" "a & b" """c""""`)
    expect(refused).to.include('cannot contain line breaks')
  })
})
