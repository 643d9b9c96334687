import { CONTRACT_KINDS, seek, tokenize } from './tokens.ts'

type Struct = [qualifiedName: string, fields: string[], types: string[]]

/** The structs of a source that compiles, under names such as `Pool.Key`, with the fields that the ABI can hold. */
export function findStructs(source: string): Struct[] {
  const tokens = /\bstruct\b/.test(source) ? tokenize(source) : []
  const word = (index: number): string => tokens[index]?.text ?? ''
  const endOfBody = (from: number): number => tokens[seek(tokens, from, '{')]?.closer ?? 0
  const structs: Struct[] = []
  let contract = { name: '', end: -1 }
  for (const [index, { text }] of tokens.entries()) {
    const isInContract = index < contract.end
    if (!isInContract && CONTRACT_KINDS.has(text))
      contract = { name: word(index + 1), end: endOfBody(index) }
    if (text !== 'struct' || word(index + 2) !== '{') continue
    const fields: string[] = []
    const types: string[] = []
    for (let first = index + 3; first < endOfBody(index); first++) {
      const isEncodable = word(first) !== 'mapping' && word(first) !== 'function'
      const start = first
      first = seek(tokens, first, ';')
      if (!isEncodable) continue
      fields.push(word(first - 1))
      types.push(tokens.slice(start, first - 1).reduce((type, token) => type + token.text, ''))
    }
    const name = word(index + 1)
    if (fields.length > 0)
      structs.push([isInContract ? `${contract.name}.${name}` : name, fields, types])
  }
  return structs
}
