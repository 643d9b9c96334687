import type { Inspector } from '../../../evm/src/index.ts'
import { InputError } from './input.ts'
import type { Hooks } from './types.ts'

const HOOK_NAMES = ['enter', 'exit', 'log', 'storage', 'step'] as const

function isAnswer(value: unknown): boolean {
  const { status, output } = value as Record<string, unknown>
  return (status === 'success' || status === 'revert') && output instanceof Uint8Array
}

/** Whether a hook's result is meant for the engine. `(call) => calls.push(call)` means nothing. */
function isMeant(name: keyof Hooks, value: unknown): boolean {
  if (value instanceof Promise) {
    throw new TypeError(`the ${name} hook returned a promise. Hooks are synchronous.`)
  }
  if (name === 'log' || name === 'step') return value instanceof Uint8Array
  if (typeof value === 'function') return name === 'enter'
  if (typeof value !== 'object' || value === null || !('status' in value)) return false
  if (isAnswer(value)) return true
  throw new TypeError(
    `the ${name} hook must answer with { status: 'success' | 'revert', output: Uint8Array }`,
  )
}

/** Keeps what a user's hooks return by accident or by mistake from reaching the engine. */
export function toInspector(hooks: Hooks): Inspector {
  const given = HOOK_NAMES.filter((name) => typeof hooks?.[name] === 'function')
  if (given.length === 0) throw new InputError(`inspect needs a hook: ${HOOK_NAMES.join(', ')}`)
  return Object.fromEntries(
    given.map((name) => {
      const hook = hooks[name] as (first: unknown, second: unknown) => unknown
      const checked = (first: unknown, second: unknown): unknown => {
        const result = hook.call(hooks, first, second)
        return result !== undefined && isMeant(name, result) ? result : undefined
      }
      return [name, checked]
    }),
  )
}
