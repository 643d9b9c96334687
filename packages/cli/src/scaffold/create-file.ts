import { lstatSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, relative } from 'node:path'
import { printNote } from '../terminal.ts'

/** Leaves a file that is there as it is. Returns whether the file is new. */
export function createFile(file: string, content: string | Uint8Array): boolean {
  const isNew = !lstatSync(file, { throwIfNoEntry: false })
  if (isNew) {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content, { flag: 'wx' })
  }
  printNote(`${isNew ? 'Created' : 'Kept'} ${relative('', file)}`)
  return isNew
}
