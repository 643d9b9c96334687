/** Replaces the bytes of a source from `start` up to `end`. */
export interface Edit {
  start: number
  end: number
  text: string
}

/** The edits must be in order, and must not overlap. */
export function applyEdits(original: Buffer, edits: readonly Edit[]): string {
  const pieces = edits.map(
    ({ start, text }, index) => original.toString('utf8', edits[index - 1]?.end, start) + text,
  )
  return pieces.join('') + original.toString('utf8', edits.at(-1)?.end)
}

/** An offset within new text goes to that side of what it replaced. */
function originalOffset(offset: number, edits: readonly Edit[], side: 'start' | 'end'): number {
  let growth = 0
  for (const edit of edits) {
    if (offset <= edit.start + growth) break
    growth += Buffer.byteLength(edit.text) - (edit.end - edit.start)
    if (offset < edit.end + growth) return edit[side]
  }
  return offset - growth
}

/** Makes a source map point into the files as they were before the edits, which go by file index. */
export function undoEditsInSourceMap(
  sourceMap: string,
  editsByFile: ReadonlyMap<number, readonly Edit[]>,
): string {
  const read: string[] = []
  let written: string[] = []
  const entries = sourceMap.split(';').map((entry) => {
    // An empty field repeats that of the entry before.
    for (const [index, field] of entry.split(':').entries()) if (field) read[index] = field
    const [previous, fields] = [written, [...read]]
    const edits = editsByFile.get(Number(read[2]))
    if (edits) {
      const start = originalOffset(Number(read[0]), edits, 'start')
      const end = originalOffset(Number(read[0]) + Number(read[1]), edits, 'end')
      fields.splice(0, 2, String(start), String(end - start))
    }
    written = fields
    const changes = fields.map((field, index) => (field === previous[index] ? '' : field))
    return changes.join(':').replace(/:+$/, '')
  })
  return entries.join(';')
}

/** Part of the key of cached code. Raise it when the same source would be edited otherwise. */
export const REWRITING_VERSION = '4'
