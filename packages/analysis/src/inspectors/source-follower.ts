import type { Call, Frame, Inspector } from '#evm'
import type { SolidityFrame } from '#project'
import { Catalog } from '../trace/catalog.ts'
import { fidelityOf, InternalStack } from '../trace/internal-stack.ts'
import { qualifiedName } from '../trace/source/declarations.ts'
import type { Stage } from './reader.ts'

/** Knows where in the sources each running call stands. */
export class SourceFollower implements Inspector {
  private readonly stage: Stage
  /** By depth. The stack is null for code without sources, and undefined before the first step. */
  private readonly open: { call: Call; stack?: InternalStack | null }[] = []

  constructor(stage: Stage) {
    this.stage = stage
  }

  enter(call: Call): undefined {
    this.open[call.depth] = { call }
  }

  step({ depth, code, programCounter }: Frame): undefined {
    const running = this.open[depth]
    if (!running) return
    if (running.stack === undefined) running.stack = this.stackFor(code)
    running.stack?.step(programCounter)
  }

  /** Outermost first. Empty for a call that has not begun, or that has no sources. */
  framesOf(call: Call): SolidityFrame[] {
    const running = this.open[call.depth]
    const places = running?.call === call ? running.stack?.places() : undefined
    return (places ?? []).map(({ file, declaration, start }) => {
      const { line, column } = file.position(start)
      return { name: qualifiedName(declaration), location: { source: file.name, line, column } }
    })
  }

  private stackFor(code: Uint8Array): InternalStack | null {
    const catalog = Catalog.of(this.stage.build())
    const known = catalog.identify(code)
    if (!known) return null
    return new InternalStack(catalog.program(known), fidelityOf(known.contract, this.stage.config))
  }
}
