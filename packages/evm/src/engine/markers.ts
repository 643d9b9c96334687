import type { Hex } from '../bytes.ts'
import { Opcode } from './opcodes.ts'
import type { StockFrame } from './reference/frame.ts'
import { MARKER_PREFIX } from './wasm/protocol.ts'

/** A constant that counts as a hit whenever code pushes it. Both numbers have 32 bits. */
export function markerLiteral(group: number, index: number): Hex {
  const words = [MARKER_PREFIX, group, index].map((word) => word.toString(16).padStart(8, '0'))
  return `0x${words.join('')}`
}

/** The marker that code pushes at a position, if it does. */
export function markerAt(
  code: Uint8Array,
  position: number,
): [group: number, index: number] | undefined {
  if (code[position] !== Opcode.Push12 || position + 13 > code.length) return undefined
  const view = new DataView(code.buffer, code.byteOffset + position + 1, 12)
  return view.getUint32(0) === MARKER_PREFIX ? [view.getUint32(4), view.getUint32(8)] : undefined
}

/** If it returns true, the code gets zero in place of the marker. That switches a mutant on. */
export type OnMarker = (group: number, index: number) => boolean | undefined

/** Tells when execution takes a path for the first time. */
export interface Paths {
  /** Goes up with each branch or jump that goes a new way, and may go up more often. */
  readonly discoveries: number
  /** Makes every path new again. Call it between transactions. */
  forget(): void
}

/** For the stock interpreter, which keeps no paths: to it every instruction is a discovery. */
export class SteppedMarkers implements Paths {
  discoveries = 0
  private readonly onMarker: OnMarker
  /** The frame whose last instruction has pushed a marker that is to be zero. */
  private switched: StockFrame | undefined = undefined

  constructor(onMarker: OnMarker) {
    this.onMarker = onMarker
  }

  step(frame: StockFrame): undefined {
    this.discoveries++
    if (frame === this.switched) frame.replaceTop(0n)
    const marker = markerAt(frame.code, frame.programCounter)
    this.switched = marker && this.onMarker(...marker) ? frame : undefined
  }

  forget(): void {}
}
