// The ABI has an enum as a `uint8` with a name, so its range comes from the sources.

import type { AbiParameter } from 'abitype'
import { type Build, CONTRACT_KINDS, seek, tokenize } from '#compiler'
import { type Shape, type Tuple, tuple, uniform } from './shapes.ts'

const sizesByBuild = new WeakMap<Build, Map<string, number | undefined>>()

/** The number of members of each enum of that name, such as `Side` or `Gate.Side`. */
function sizesIn(source: string, qualifiedName: string): number[] {
  const name = qualifiedName.replace(/.*\./, '')
  const tokens = source.includes(name) && /\benum\b/.test(source) ? tokenize(source) : []
  const word = (index: number): string => tokens[index]?.text ?? ''
  const endOfBody = (from: number): number => tokens[seek(tokens, from, '{')]?.closer ?? 0
  let contract = { prefix: '', end: -1 }
  return tokens.flatMap(({ text }, index) => {
    if (index > contract.end && CONTRACT_KINDS.has(text))
      contract = { prefix: `${word(index + 1)}.`, end: endOfBody(index) }
    const prefix = index < contract.end ? contract.prefix : ''
    if (text !== 'enum' || prefix + word(index + 1) !== qualifiedName) return []
    return Math.ceil((endOfBody(index) - index - 3) / 2)
  })
}

/** Of namesakes it takes the largest, so that no member goes untried. */
function sizeOf(build: Build, name: string): number | undefined {
  const sizes = sizesByBuild.get(build) ?? new Map<string, number | undefined>()
  sizesByBuild.set(build, sizes)
  if (!sizes.has(name)) {
    const found = build.sources.flatMap((source) => sizesIn(build.sourceText(source), name))
    sizes.set(name, found.length > 0 ? Math.max(...found) : undefined)
  }
  return sizes.get(name)
}

function narrow(build: Build, shape: Shape, parameter: AbiParameter): Shape {
  if (shape.kind === 'list')
    return uniform({ ...shape, element: narrow(build, shape.element, parameter) })
  if (shape.kind === 'tuple')
    return withEnums(build, shape, 'components' in parameter ? parameter.components : [])
  const name = /^enum ([\w$.]+)/.exec(parameter.internalType ?? '')?.[1]
  const size = name && sizeOf(build, name)
  return size && shape.kind === 'scalar' ? uniform({ ...shape, max: BigInt(size - 1) }) : shape
}

/** The shape of some parameters, with each enum held to its members. */
export function withEnums(build: Build, shape: Tuple, parameters: readonly AbiParameter[]): Tuple {
  return tuple(
    shape.members.map((member, index) => narrow(build, member, parameters[index] as AbiParameter)),
  )
}
