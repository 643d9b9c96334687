import { openSync, writeSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { type Readable, Writable } from 'node:stream'
import { isatty, ReadStream } from 'node:tty'
import { CheatError } from '../../cheat-error.ts'
import { attempt } from './file-io.ts'
import { LONGEST_TIMER } from './limits.ts'

const STANDARD_ERROR = 2
const KEYBOARD = process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty'

export interface Question {
  readonly text: string
  readonly isSecret: boolean
  readonly timeoutSeconds: number
}

export interface Terminal {
  readonly keyboard: Readable
  readonly print: (text: string) => void
}

/** A worker thread has no `process.stdin`, so the terminal is opened by name. */
export function openTerminal(): Terminal {
  if (!isatty(STANDARD_ERROR)) throw new CheatError('IO error: not a terminal')
  return {
    keyboard: new ReadStream(attempt('IO error', () => openSync(KEYBOARD, 'r+'))),
    print: (text) => writeSync(STANDARD_ERROR, text),
  }
}

/** Reads one line, and closes the keyboard. */
export async function ask({ keyboard, print }: Terminal, question: Question): Promise<string> {
  const prompt = `${question.text.replace(/\p{Cc}/gu, ' ')}: `
  const echo = new Writable({
    write(chunk, _, done) {
      if (!question.isSecret) print(String(chunk))
      done()
    },
  })
  const lines = createInterface({ input: keyboard, output: echo, terminal: true, prompt })
  let timer: NodeJS.Timeout | undefined
  try {
    if (question.isSecret) print(prompt)
    lines.prompt()
    return await new Promise((resolve, reject) => {
      const timeOut = (): void => reject(new CheatError('Prompt timed out'))
      timer = setTimeout(timeOut, Math.min(question.timeoutSeconds * 1000, LONGEST_TIMER))
      lines.once('line', resolve)
      lines.once('close', () => reject(new CheatError('IO error: read interrupted')))
      // While a line is edited, Ctrl-C is a key like any other.
      lines.once('SIGINT', () => {
        lines.close()
        process.kill(process.pid, 'SIGINT')
      })
    })
  } finally {
    clearTimeout(timer)
    lines.close()
    keyboard.destroy()
    if (question.isSecret) print('\n')
  }
}
