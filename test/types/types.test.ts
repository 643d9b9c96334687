import { expect } from 'chai'
import { REPOSITORY, start } from '../cli/cheatvm.ts'

describe('the public types', () => {
  it('accept the examples and right uses, and refuse wrong ones', async () => {
    const { stdout, code } = await start('npx', ['tsc', '-p', 'test/types'], { cwd: REPOSITORY })
      .ended
    expect(stdout).to.equal('')
    expect(code).to.equal(0)
  })
})
