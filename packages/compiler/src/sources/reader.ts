import { join } from 'node:path'
import { digest, isFile, isSettled, readText, stampOf, stat } from '../files.ts'
import { readSealed, writeSealed } from '../sealed.ts'
import { type Outline, outline } from './outline.ts'

export interface SourceFile extends Outline {
  hash: string
}

/** Gives undefined where there is no file. */
export type SourceReader = (path: string) => SourceFile | undefined

/** Raise it when the same text would get another outline. */
const OUTLINE_VERSION = 3

function describe(text: string): SourceFile {
  return { hash: digest(text), ...outline(text) }
}

/** Reads each file in full. `texts` receives exactly what was hashed, by path. */
export function fullReader(texts: Map<string, string>): SourceReader {
  return (path) => {
    if (!isFile(path)) return undefined
    const text = texts.get(path) ?? readText(path)
    texts.set(path, text)
    return describe(text)
  }
}

/** Reads only files whose size, times or inode differ from those at the last `save`. */
export function rememberingReader(directory: string): { read: SourceReader; save(): void } {
  const file = join(directory, 'outlines.json')
  const known = readSealed<Record<string, SourceFile & { stamp: string }>>(file) ?? {}
  let hasNews = false
  return {
    read(path) {
      const stats = stat(path)
      if (!stats?.isFile()) return undefined
      const stamp = `${OUTLINE_VERSION} ${stampOf(stats)}`
      if (known[path]?.stamp === stamp) return known[path]
      const canBeKept = isSettled(stats)
      const source = describe(readText(path))
      if (canBeKept) {
        known[path] = { ...source, stamp }
        hasNews = true
      }
      return source
    },
    save() {
      if (!hasNews) return
      const remaining = Object.entries(known).filter(([path]) => stat(path))
      writeSealed(file, Object.fromEntries(remaining))
    },
  }
}
