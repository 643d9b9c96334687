import picocolors from 'picocolors'
import { printableLines } from '#project'

export type Colors = ReturnType<typeof picocolors.createColors>

export const plainColors = picocolors.createColors(false)

export const COLOR_CHOICES = ['auto', 'always', 'never'] as const
export type ColorChoice = (typeof COLOR_CHOICES)[number]

let colorChoice: ColorChoice = 'auto'

export function chooseColor(choice: ColorChoice): void {
  colorChoice = choice
}

/** picocolors' own guess colours every pipe in CI, and knows nothing of standard error. */
export function colorsFor(stream: NodeJS.WriteStream): Colors {
  if (colorChoice !== 'auto') return picocolors.createColors(colorChoice === 'always')
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  const isCapable = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb'
  return picocolors.createColors(isCapable && !NO_COLOR)
}

export function printNote(message: string): void {
  process.stderr.write(`${printableLines(message)}\n`)
}

export function printWarning(message: string): void {
  const { bold, yellow } = colorsFor(process.stderr)
  process.stderr.write(`${bold(yellow('Warning:'))} ${printableLines(message)}\n`)
}

export function printError(message: string): void {
  const { bold, red } = colorsFor(process.stderr)
  process.stderr.write(`${bold(red('Error:'))} ${printableLines(message)}\n`)
}

export function formatDuration(milliseconds: number): string {
  return milliseconds < 1000
    ? `${milliseconds.toFixed(2)}ms`
    : `${(milliseconds / 1000).toFixed(2)}s`
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
