import type { Command } from 'commander'

/** The commands that measure another. */
const MEASURING = ['coverage', 'gas-report']

const split = MEASURING.includes(process.argv[2] as string) ? process.argv.indexOf('--') : -1

/** The arguments without that other command. commander would take its first word for a path. */
export const ownArguments: string[] = split < 0 ? process.argv : process.argv.slice(0, split)

/** Undefined without a `--`. */
export function trailingCommand(command: Command): string[] | undefined {
  if (split < 0) return undefined
  const words = process.argv.slice(split + 1)
  return words[0] ? words : command.error('error: give a command after "--", such as "npx mocha"')
}

export const TRAILING_USAGE = '[options] [path] [-- <command>...]'
