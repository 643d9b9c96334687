import { PassThrough } from 'node:stream'
import { expect } from 'chai'
import { ask } from '../../../packages/cheatcodes/src/families/data/terminal.ts'

async function converse(type: (keyboard: PassThrough) => void, question = {}) {
  const keyboard = new PassThrough()
  let screen = ''
  const print = (text: string) => {
    screen += text
  }
  const asked = ask(
    { keyboard, print },
    { text: 'Key', isSecret: false, timeoutSeconds: 60, ...question },
  )
  type(keyboard)
  const answer = await asked.catch((error) => `${error.name}: ${error.message}`)
  expect(keyboard.destroyed).to.equal(true)
  return { answer, screen }
}

describe('a prompt', () => {
  it('shows the question and what is typed', async () => {
    const { answer, screen } = await converse((keyboard) => keyboard.write('hello\r'))
    expect(answer).to.equal('hello')
    expect(screen).to.contain('Key: ').and.contain('hello')
  })

  it('hides a secret', async () => {
    const result = await converse((keyboard) => keyboard.write('hello\r'), { isSecret: true })
    expect(result).to.eql({ answer: 'hello', screen: 'Key: \n' })
  })

  it('prints no control character of the question', async () => {
    const question = { text: 'a\x1b[2J', isSecret: true }
    expect((await converse((keyboard) => keyboard.write('\r'), question)).screen).to.equal(
      'a [2J: \n',
    )
  })

  it('reverts when nobody answers', async () => {
    const { answer } = await converse(() => {}, { timeoutSeconds: 0 })
    expect(answer).to.equal('CheatError: Prompt timed out')
  })

  it('reverts at the end of input', async () => {
    const { answer } = await converse((keyboard) => keyboard.end())
    expect(answer).to.equal('CheatError: IO error: read interrupted')
  })
})
