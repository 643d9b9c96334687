import { copyFinding, type Inspector, mergeList } from '#project'

const FIRST_MERGE = 1024
const MOST_FINDINGS = 100_000

/**
 * A finding, and those before it. It lies in the inspector's state, so that it goes when a run is
 * taken back: a step of shrinking, a gas estimate, or a try that a fork has had to repeat. The note
 * is frozen so that copies of the state share it, and its box is emptied when it is counted.
 */
export interface Note {
  readonly box: { content?: { finding: unknown; earlier: Note | undefined } }
}

export function addNote(earlier: Note | undefined, finding: unknown): Note {
  return Object.freeze({ box: { content: { finding: copyFinding(finding), earlier } } })
}

/** The findings of one inspector that have been counted. */
export class Tally {
  private readonly inspector: Inspector
  private findings: unknown[] = []
  private nextMerge = FIRST_MERGE

  constructor(inspector: Inspector) {
    this.inspector = inspector
  }

  /** Counts a note and those before it, unless they have been counted. */
  count(last: Note | undefined): void {
    const fresh: unknown[] = []
    for (let box = last?.box; box?.content; ) {
      const { finding, earlier } = box.content
      fresh.push(finding)
      box.content = undefined
      box = earlier?.box
    }
    for (const finding of fresh.reverse()) this.findings.push(finding)
    if (this.findings.length < this.nextMerge) return
    this.findings = this.take()
    this.nextMerge += this.findings.length * 2
  }

  /** Merges what has been counted, and starts again from nothing. */
  take(): unknown[] {
    const { inspector, findings } = this
    this.findings = []
    this.nextMerge = FIRST_MERGE
    const merged = findings.length > 0 ? mergeList(inspector, findings) : []
    if (merged.length <= MOST_FINDINGS) return merged
    throw new RangeError(
      `the inspector "${inspector.name}" has more than ${MOST_FINDINGS} findings in one test. Give it a \`merge\` that adds them up.`,
    )
  }
}
