import type { Family } from '../define.ts'
import { type Parameter, SignatureParser, type TypeDeclaration } from '../signature.ts'
import { capitalize, freeName, indent } from './source-text.ts'

interface Declared {
  readonly kind: TypeDeclaration['kind']
  readonly body: string
  readonly family: Family
}

/** The structs and enums of one Solidity interface. */
export class TypeScope {
  private readonly declared = new Map<string, Declared>()
  /** The names that families chose, which no inline tuple may take. */
  private readonly chosenNames: ReadonlySet<string>

  /** Throws when two families mean different things by one name. */
  constructor(families: readonly Family[]) {
    const all = families.flatMap((family) =>
      new SignatureParser(family.types).declarations.map((type) => ({ type, family })),
    )
    this.chosenNames = new Set(all.map(({ type }) => type.name))
    for (const { type, family } of all) this.declare(type, family)
  }

  /** The lines of each declaration. */
  get declarations(): string[][] {
    return Array.from(this.declared, ([name, { kind, body }]) => [
      `${kind} ${name} {`,
      ...indent(body.split('\n')),
      '}',
    ])
  }

  /** A parameter's type. Solidity has no inline tuples, so one becomes a struct named after `hint`. */
  spell({ base, brackets }: Parameter, hint: string, family: Family): string {
    if (typeof base === 'string') return base + brackets
    const body = this.structBody(base, hint, family)
    const isFree = (name: string): boolean =>
      !this.chosenNames.has(name) && (this.declared.get(name)?.body ?? body) === body
    let name = capitalize(hint)
    for (let count = 2; !isFree(name); count++) name = capitalize(hint) + count
    this.declared.set(name, { kind: 'struct', body, family })
    return name + brackets
  }

  private structBody(fields: readonly Parameter[], owner: string, family: Family): string {
    const taken = new Set<string>()
    const lines = fields.map((field, index) => {
      const name = field.name || `field${index}`
      return `${this.spell(field, owner + capitalize(name), family)} ${freeName(name, taken)};`
    })
    return lines.join('\n')
  }

  private declare(type: TypeDeclaration, family: Family): void {
    const { kind, name } = type
    const body =
      type.kind === 'enum' ? type.members.join(',\n') : this.structBody(type.fields, name, family)
    const rival = this.declared.get(name)
    if (!rival) this.declared.set(name, { kind, body, family })
    else if (rival.body !== body) {
      throw new TypeError(
        `the families "${rival.family.name}" and "${family.name}" declare "${name}" differently. ` +
          'Rename one.',
      )
    }
  }
}
