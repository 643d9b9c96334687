export interface GasSummary {
  runs: number
  meanGas: bigint
  medianGas: bigint
}

/** The mean and median of many runs. It counts equal figures, so that memory stays flat. */
export class GasTally {
  runs = 0
  readonly counts = new Map<number, number>()

  add(gas: bigint): void {
    const key = Number(gas)
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1)
    this.runs++
  }

  addAll(counts: Iterable<[gas: number, count: number]>): void {
    for (const [gas, count] of counts) {
      this.counts.set(gas, (this.counts.get(gas) ?? 0) + count)
      this.runs += count
    }
  }

  summarize(): GasSummary {
    const { runs } = this
    if (runs === 0) return { runs, meanGas: 0n, medianGas: 0n }
    let total = 0n
    let middles = 0n
    let seen = 0
    const lower = Math.floor((runs - 1) / 2)
    const upper = Math.floor(runs / 2)
    for (const gas of Float64Array.from(this.counts.keys()).sort()) {
      const count = this.counts.get(gas) as number
      total += BigInt(gas) * BigInt(count)
      if (seen <= lower && lower < seen + count) middles += BigInt(gas)
      if (seen <= upper && upper < seen + count) middles += BigInt(gas)
      seen += count
    }
    return { runs, meanGas: total / BigInt(runs), medianGas: middles / 2n }
  }
}
