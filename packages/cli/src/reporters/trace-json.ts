import { endingOf, type StackTrace, type TraceCall, type TraceLog } from '#analysis'
import type { TestResult, Trace } from '#runner'

const PHASES: Record<Trace['phase'], string> = { setUp: 'Setup', test: 'Execution' }

function logNode({ topics, data, event }: TraceLog, position: number): object {
  const decoded = { name: event?.name ?? null, params: event?.args ?? null }
  return { raw_log: { topics, data }, decoded, position }
}

function callFields(call: TraceCall, depth: number): object {
  const { caller, address, data, output, storage } = call
  const toHex = (value: bigint): string => `0x${value.toString(16)}`
  return {
    ...{ depth, success: call.status === 'success', caller, address, data, output },
    kind: call.kind.toUpperCase(),
    value: toHex(call.value),
    gas_used: Number(call.gasUsed),
    gas_limit: Number(call.gasLimit),
    status: endingOf(call),
    steps: [],
    decoded: {
      label: call.label ?? null,
      return_data: call.result ?? null,
      call_data: call.function ?? null,
    },
    storage_changes: storage.map(({ slot, before, after }) => ({
      slot: toHex(slot),
      before: toHex(before),
      after: toHex(after),
    })),
  }
}

/** Adds a call and those below it to forge's flat list of nodes. Returns its index there. */
function addNode(arena: object[], call: TraceCall, parent: number | null, depth: number): number {
  const idx = arena.length
  const [children, logs, ordering]: [number[], object[], object[]] = [[], [], []]
  arena.push({ parent, children, idx, trace: callFields(call, depth), logs, ordering })
  for (const step of call.steps) {
    if (step.kind === 'log') ordering.push({ Log: logs.push(logNode(step, children.length)) - 1 })
    else ordering.push({ Call: children.push(addNode(arena, step, idx, depth + 1)) - 1 })
  }
  return idx
}

function stackFields({ frames, note }: StackTrace): object {
  const shown = frames.map(({ name, location }) => ({
    name,
    path: location?.source ?? null,
    line: location?.line ?? null,
    column: location?.column ?? null,
  }))
  return { frames: shown, note: note ?? null }
}

/** forge's `traces`, and for a failure the fields that cheatvm adds. */
export function explanationFields({
  traces = [],
  stackTrace,
  mismatch,
}: Pick<TestResult, 'traces' | 'stackTrace' | 'mismatch'>): object {
  return {
    traces: traces.map(({ phase, root }) => {
      const arena: object[] = []
      addNode(arena, root, null, 0)
      return [PHASES[phase], { arena }]
    }),
    stack_trace: stackTrace && stackFields(stackTrace),
    expectation: mismatch,
  }
}
