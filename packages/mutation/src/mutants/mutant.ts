import type { Edit, Range } from './syntax.ts'

export type MutantKind =
  | 'Arithmetic'
  | 'Assignment'
  | 'Bitwise'
  | 'Comparison'
  | 'Condition'
  | 'Logic'
  | 'RemovedCall'
  | 'RemovedCheck'
  | 'RemovedEvent'
  | 'RemovedModifier'
  | 'RemovedWrite'
  | 'ReturnValue'
  | 'Sender'

export interface Change extends Edit {
  kind: MutantKind
}

/** A function that has modifiers, in the parts that copies of it are made of. */
export interface FunctionSite extends Range {
  form: 'function'
  /** Its header without the modifiers, and with a name for every parameter. */
  bareHeader: string
  parameterNames: string[]
  /** What a private copy has between its name and its modifiers, and after those. */
  signature: [before: string, after: string]
  modifiers: Range[]
  body: Range
}

/** The piece of code that a shared build holds once as it is, and once for each mutant in it. */
export type Site =
  | (Range & { form: 'statement' })
  /** `cast` is the type that its value must have, where a literal would give it another. */
  | (Range & { form: 'expression'; cast?: string })
  /** `declared` is the start of a declaration, such as `let a, b`. `a.slot := b` sets a pointer. */
  | (Range & { form: 'yul'; declared?: string; setsPointer?: boolean })
  | FunctionSite

export interface Mutant extends Change {
  /** Relative to the project's root. */
  source: string
  /** Its place among all the mutants of its source. */
  index: number
  /** Undefined for a free function or a constant outside any contract. */
  contract: string | undefined
  /** Undefined where no switch can stand, as in a constant. */
  site: Site | undefined
}

/** The texts of the sources that are mutated, by name. */
export type Texts = ReadonlyMap<string, string>
