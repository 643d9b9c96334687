import { type Answer, andThen, type DeferredAnswer, type Inspector } from '#evm'

export const HOOK_NAMES = ['enter', 'exit', 'log', 'storage', 'step'] as const

type HookName = (typeof HOOK_NAMES)[number]

function checkAnswer(name: HookName, value: unknown): Answer {
  const { status, output } = Object(value)
  if ((status === 'success' || status === 'revert') && output instanceof Uint8Array)
    return value as Answer
  throw new TypeError(
    `the ${name} hook must answer with { status: 'success' | 'revert', output: Uint8Array }`,
  )
}

/** The part of a hook's result that is meant for the engine. `(call) => calls.push(call)` has none. */
function meaningOf(name: HookName, value: unknown): unknown {
  if (value instanceof Promise) {
    // This error stands for whatever the promise may reject with.
    value.catch(() => {})
    throw new TypeError(`the ${name} hook returned a promise. Hooks are synchronous.`)
  }
  if (name === 'log' || name === 'step') return value instanceof Uint8Array ? value : undefined
  if (typeof value === 'function' && name === 'enter')
    return () => andThen((value as DeferredAnswer)(), (answer) => checkAnswer(name, answer))
  const isAnswer = typeof value === 'object' && value !== null && 'status' in value
  return isAnswer && name !== 'storage' ? checkAnswer(name, value) : undefined
}

/** Keeps what a user's hooks return by accident or by mistake from reaching the engine. */
export function checkedHooks(hooks: { [Name in HookName]?: unknown }): Inspector {
  return Object.fromEntries(
    HOOK_NAMES.flatMap((name) => {
      const hook = hooks[name]
      if (typeof hook !== 'function') return []
      const checked = (first: unknown, second: unknown): unknown => {
        const result = hook.call(hooks, first, second)
        return result === undefined ? undefined : meaningOf(name, result)
      }
      return [[name, checked]]
    }),
  )
}
