import type { Call, Frame, Inspector } from '#evm'
import type { SolidityFrame } from '#project'
import { Catalog } from '../trace/catalog.ts'
import { InternalStack } from '../trace/internal-stack.ts'
import { qualifiedName } from '../trace/source/declarations.ts'
import type { Stage } from './reader.ts'

/** Knows where in the sources each running call stands. */
export class SourceFollower implements Inspector {
  private readonly stage: Stage
  /** By depth. A call has no stack before its first step, or if its code has no sources. */
  private readonly open: { call: Call; stack?: InternalStack }[] = []

  constructor(stage: Stage) {
    this.stage = stage
  }

  enter(call: Call): undefined {
    this.open[call.depth] = { call }
  }

  step({ depth, code, programCounter }: Frame): undefined {
    const running = this.open[depth]
    if (!running) return
    running.stack ??= InternalStack.of(code, Catalog.of(this.stage.build()), this.stage.config)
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
}
