/** The snapshots of `evm_snapshot`. Going back to one uses up all later ones. */
export class Snapshots {
  private readonly save: () => () => void
  private readonly saved: { id: number; restore: () => void }[] = []
  private lastId = 0

  constructor(save: Snapshots['save']) {
    this.save = save
  }

  take(): number {
    this.saved.push({ id: ++this.lastId, restore: this.save() })
    return this.lastId
  }

  /** Returns whether the snapshot was still there. Unless it is kept, it is used up too. */
  revert(id: number, keeps = false): boolean {
    const { saved } = this
    const index = saved.findLastIndex((one) => one.id <= id)
    if (saved[index]?.id !== id) return false
    saved[index].restore()
    // Setting the length is slow even if it stays the same.
    while (saved.length > (keeps ? index + 1 : index)) saved.pop()
    return true
  }

  clear(): void {
    this.saved.length = 0
  }
}
