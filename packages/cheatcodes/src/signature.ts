import { type AbiField, type AbiType, parseAbiType } from './abi/types.ts'

/** A Solidity function header such as `load(address target, bytes32 slot) view returns (bytes32)`. */
export interface Signature {
  readonly name: string
  readonly inputs: readonly Parameter[]
  readonly outputs: readonly Parameter[]
  readonly mutability: 'pure' | 'view' | 'payable' | undefined
}

export interface Parameter extends AbiField {
  /** The type as it was written, with struct and enum names. */
  readonly solidityType: string
}

export type TypeDeclaration =
  | { readonly kind: 'struct'; readonly name: string; readonly fields: readonly Parameter[] }
  | { readonly kind: 'enum'; readonly name: string; readonly members: readonly string[] }

const HEADER = /^([\w$]+)\(([^()]*)\)(?: (pure|view|payable))?(?: returns \(([^()]*)\))?$/
const PARAMETER = /^([\w$]+)((?:\[\d*\])*)(?: (?:calldata|memory))?(?: ([\w$]+))?$/
const TYPE_DECLARATION = /^(struct|enum) ([\w$]+) \{(.*)\}$/s

/** Reads signatures in which the given structs and enums may appear by name. */
export class SignatureParser {
  readonly declarations: TypeDeclaration[] = []
  private readonly types = new Map<string, AbiType>()

  /** Each declaration may use the ones before it. */
  constructor(declarations: readonly string[]) {
    for (const text of declarations) this.declare(text)
  }

  parse(text: string): Signature {
    const [, name, inputs, mutability, outputs] = HEADER.exec(text) ?? []
    if (name === undefined) {
      throw new TypeError(
        `cannot read the signature "${text}". Write it as ` +
          '"name(uint256 amount) view returns (bool)", and declare structs under `types`.',
      )
    }
    return {
      name,
      inputs: this.parameters(inputs ?? '', ','),
      outputs: this.parameters(outputs ?? '', ','),
      mutability: mutability as Signature['mutability'],
    }
  }

  private declare(text: string): void {
    const [, kind, name, body = ''] = TYPE_DECLARATION.exec(text) ?? []
    if (name === undefined) {
      throw new TypeError(
        `cannot read the type "${text}". Write it as "struct Pair { address a; address b; }" ` +
          'or "enum Side { Buy, Sell }".',
      )
    }
    if (kind === 'enum') {
      this.types.set(name, { kind: 'uint', bits: 8 })
      this.declarations.push({ kind, name, members: splitList(body, ',') })
    } else {
      const fields = this.parameters(body, ';')
      this.types.set(name, { kind: 'tuple', fields, structName: name })
      this.declarations.push({ kind: 'struct', name, fields })
    }
  }

  private parameters(list: string, separator: string): Parameter[] {
    return splitList(list, separator).map((text) => {
      const [, base, brackets = '', name = ''] = PARAMETER.exec(text) ?? []
      if (base === undefined) {
        throw new TypeError(`cannot read the parameter "${text}". Write it as "uint256 amount".`)
      }
      return { name, type: this.typeOf(base, brackets), solidityType: base + brackets }
    })
  }

  private typeOf(base: string, brackets: string): AbiType {
    let type = this.types.get(base) ?? parseAbiType({ type: base })
    this.types.set(base, type)
    for (const length of brackets.split(']').slice(0, -1)) {
      type = { kind: 'array', element: type, length: Number(length.slice(1)) || undefined }
    }
    return type
  }
}

function splitList(list: string, separator: string): string[] {
  return list
    .split(separator)
    .map((item) => item.trim())
    .filter((item) => item !== '')
}
