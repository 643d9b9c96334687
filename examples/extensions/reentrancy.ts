import { defineInspector } from 'cheatvm'

/** Fails a test in which a function writes to storage after its contract was entered again. */
export const reentrancy = defineInspector({
  name: 'reentrancy',
  // For the depth of each running call, the call that has re-entered it.
  state: () => new Map<number, string>(),

  enter({ state }, { depth }) {
    state.delete(depth)
  },

  exit({ state, calls, test, decodeCall }, call, { status }) {
    // An attempt that a guard has refused has changed nothing, and neither has a static call.
    if (status !== 'success' || call.kind !== 'call' || call.isStatic) return
    if (call.caller === call.target || call.target === test?.address) return
    for (const { target, depth } of calls.slice(0, -1)) {
      if (target === call.target) state.set(depth, decodeCall(call)?.text ?? 'its fallback')
    }
  },

  storage({ state, calls, fail, nameOf }, { address, newValue }) {
    const reentry = state.get(calls.at(-1)?.depth ?? 0)
    if (newValue === undefined || reentry === undefined) return
    fail(`${nameOf(address)} writes to storage after it was re-entered through ${reentry}`)
  },
})
