import type { FunctionSite } from './mutant.ts'
import { type Edit, edited, type Node, type ParsedSource } from './syntax.ts'

export function functionSite(source: ParsedSource, definition: Node): FunctionSite {
  const { parameters, returnParameters, stateMutability } = definition
  const range = source.range(definition)
  const body = source.range(definition.body as Node)
  const modifiers = definition.modifiers.map((modifier) => source.range(modifier))
  const parameterNames = parameters.parameters.map(({ name }, index) => name || `$${index}`)
  const namings = parameters.parameters.flatMap((parameter, index): Edit[] => {
    const { start } = source.tokenFrom(source.range(parameter).start, ',', ')')
    return parameter.name ? [] : [{ start, end: start, text: ` ${parameterNames[index]}` }]
  })
  const mutability = stateMutability?.endsWith('payable') ? '' : stateMutability
  return {
    ...range,
    form: 'function',
    bareHeader: edited(source.text, { start: range.start, end: body.start }, [
      ...namings,
      ...modifiers.map((modifier) => ({ ...modifier, text: '' })),
    ]),
    parameterNames,
    signature: [
      `${source.textOf(parameters)} private ${mutability}`,
      returnParameters.parameters.length > 0 ? `returns ${source.textOf(returnParameters)}` : '',
    ],
    modifiers,
    body,
  }
}
