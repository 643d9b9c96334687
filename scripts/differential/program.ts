// What a generated program is made of, and how it reads.

import { getCreateAddress, Wallet } from 'ethers'

const TEST = '0x7fa9385be102ac3eac297483dd6233d62b3e1496'
export const SIGNER = new Wallet(`0x${'1'.repeat(64)}`)
/** anvil's first account, which makes the history of the chain that programs fork. */
export const AUTHOR = '0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266'

const created = (from: string, nonce: number): string => getCreateAddress({ from, nonce })

/** The accounts that programs name. `setUp` creates `first` and `second`. */
export const ACCOUNTS = {
  test: TEST,
  first: created(TEST, 1),
  second: created(TEST, 2),
  third: created(TEST, 3),
  grandchild: created(created(TEST, 1), 1),
  alice: '0x00000000000000000000000000000000000a11ce',
  signer: SIGNER.address,
  origin: '0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38',
  author: AUTHOR,
  remote: created(AUTHOR, 0),
}

export type AccountName = keyof typeof ACCOUNTS

/** Text may be an account's name, or a name that `Names` explains. */
export type Argument = string | number | boolean | readonly Argument[]

export type CallKind = 'call' | 'staticcall' | 'delegatecall' | 'callcode'

export type Step =
  | { op: 'cheat'; signature: string; args: readonly Argument[] }
  | { op: CallKind; to: AccountName; value: number; gas: number; selector: string; body: Step[] }
  | { op: 'create' | 'create2'; value: number; body: Step[] }
  | {
      op: 'broadcastRawTransaction' | 'executeTransaction'
      to: AccountName
      value: number
      nonce: number
      gasPrice: number
      body: Step[]
    }
  | { op: 'sstore' | 'tstore' | 'log'; key: number; value: number }
  | { op: 'sload' | 'tload'; key: number }
  | { op: 'account' | 'selfdestruct'; of: AccountName }
  /** `bubble` reverts with the output of the last call or creation, if that failed. */
  | { op: 'context' | 'gas' | 'bubble' | 'revert' | 'invalid' }

export interface Program {
  /** What the generator made it from. */
  readonly seed: number
  readonly isolate: boolean
  /** Whether it runs with `--fork-url`. */
  readonly startsOnFork: boolean
  /** `setUp`, then the test. With more stages, the test is an invariant and they are its handler's calls. */
  readonly stages: readonly Step[][]
}

export function isInvariant({ stages }: Program): boolean {
  return stages.length > 2
}

/** Every step, each before those of its body. A step's place here is its number. */
export function stepsOf(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => [step, ...('body' in step ? stepsOf(step.body) : [])])
}

export function describeStep(step: Step): string {
  if (step.op === 'cheat') {
    return `vm.${step.signature.split('(')[0]}(${JSON.stringify(step.args).slice(1, -1).replaceAll('"', '')})`
  }
  const { op, ...fields } = step
  const shown = Object.entries(fields).filter(([name]) => name !== 'body')
  return [op, ...shown.map(([name, value]) => `${name}=${value}`)].join(' ')
}

export function describeProgram(program: Program): string {
  const all = stepsOf(program.stages.flat())
  const lines = (steps: readonly Step[], indent: string): string[] =>
    steps.flatMap((step) => [
      `${String(all.indexOf(step)).padStart(4)}${indent}${describeStep(step)}`,
      ...('body' in step ? lines(step.body, `${indent}  `) : []),
    ])
  const names = ['setUp', isInvariant(program) ? 'invariant' : 'test']
  return [
    `seed ${program.seed}${program.isolate ? ', under isolate' : ''}${program.startsOnFork ? ', with --fork-url' : ''}`,
    ...program.stages.flatMap((steps, index) =>
      steps.length > 0
        ? [`  ${names[index] ?? `handler call ${index - 1}`}`, ...lines(steps, '  ')]
        : [],
    ),
  ].join('\n')
}
