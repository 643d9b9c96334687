import { expect } from 'chai'
import {
  applyEdits,
  undoEditsInSourceMap,
} from '../../packages/compiler/src/dynamic-linking/edits.ts'

describe('the edits of dynamic test linking', () => {
  const original = Buffer.from('é; new A(1); b')
  const edits = [
    { start: 4, end: 9, text: 'deploy(“A”' },
    { start: 12, end: 12, text: ')' },
  ]

  it('count bytes', () => {
    expect(applyEdits(original, edits)).to.equal('é; deploy(“A”(1)); b')
  })

  it('are undone in the source maps of their file only', () => {
    // é, the whole call, a part of the new text, the argument, b, and the same place in file 2.
    const edited = '0:2:1:-:0;4:18;5:3;;19:1::i;24;::2:o'
    expect(undoEditsInSourceMap(edited, new Map([[1, edits]]))).to.equal(
      '0:2:1:-:0;4:8;:5;;10:1::i;14;24::2:o',
    )
  })
})
