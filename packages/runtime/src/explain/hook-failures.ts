import { callTreeLines, stackLine } from '#analysis'
import { Secrets } from '#cheatcodes'
import type { TransactionResult } from '#evm'
import { printableLines } from '#project'
import type { LocalNode } from '../local-node.ts'
import { Explainer } from './explainer.ts'

/** The JavaScript frames of each error that a hook has thrown. It may throw the same one again. */
const ownFrames = new WeakMap<object, string[]>()

/** Adds the Solidity frames and the call tree of a run to the error that a hook has failed it with. */
export async function explainHookFailure(
  node: LocalNode,
  result: TransactionResult,
  error: unknown,
): Promise<void> {
  if (!(error instanceof Error)) return
  const frames = ownFrames.get(error) ?? error.stack?.match(/^ +at .*/gm) ?? []
  ownFrames.set(error, frames)
  const find = async (): Promise<string[]> => {
    const { tree, stackTrace } = await Explainer.of(node).examine(result, {
      tree: true,
      stack: true,
    })
    if (!tree) return frames
    return [...(stackTrace?.frames.map(stackLine) ?? []), ...frames, '', ...callTreeLines(tree)]
  }
  // Whatever goes wrong here must not hide the failure that is being shown.
  const found = await find().catch(() => frames)
  const [text = '', ...lines] = Secrets.of(node.dispatcher.settings).mask([error.message, ...found])
  const message = printableLines(text)
  Reflect.set(error, 'message', message)
  Reflect.set(error, 'stack', [`${error.name}: ${message}`, ...lines].join('\n'))
}
