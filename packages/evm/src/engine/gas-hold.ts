import type { Frame } from '../inspector.ts'
import type { MessageCall } from './message-call.ts'

export type GasFigures = Readonly<Pick<Frame, 'gasLeft' | 'gasRefund'>>

/** While gas is paused, each instruction starts from the figures that its frame was first seen with. */
export class GasHold {
  /** Undefined while gas is metered. */
  private held: WeakMap<MessageCall, GasFigures> | undefined = undefined

  get isOn(): boolean {
    return this.held !== undefined
  }

  toggle(): void {
    this.held = this.held ? undefined : new WeakMap()
  }

  /** Meters gas until the function that it returns is called. */
  suspend(): () => void {
    const { held } = this
    this.held = undefined
    return () => {
      this.held = held
    }
  }

  /** Puts a frame back to its figures and returns them, unless gas is metered. */
  apply(frame: Frame & { readonly call: MessageCall }): GasFigures | undefined {
    const { held } = this
    if (!held) return undefined
    const figures = held.get(frame.call) ?? { gasLeft: frame.gasLeft, gasRefund: frame.gasRefund }
    held.set(frame.call, figures)
    frame.gasLeft = figures.gasLeft
    frame.gasRefund = figures.gasRefund
    return figures
  }
}
