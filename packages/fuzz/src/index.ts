// Makes, steers, keeps and shrinks inputs. It knows nothing of suites or verdicts.

export { encodeCall } from './calldata.ts'
export { Bulletin } from './corpus/bulletin.ts'
export { Corpus, type StoredEntry } from './corpus/corpus.ts'
export { withEnums } from './enums.ts'
export { type Fixture, type Fixtures, fixtureValues } from './fixture-values.ts'
export { Fuzzer, type FuzzerOptions, type SetUpFindings, type Subject } from './fuzzer.ts'
export { Inputs } from './inputs.ts'
export { adaptArguments, type Recording, type SavedCall } from './recordings.ts'
export { type FoundFailure, type SavedFailure, SavedFailures } from './saved-failures.ts'
export { Digger } from './sequences/digging.ts'
export { Leads } from './sequences/leads.ts'
export { type Entry, Planner } from './sequences/planner.ts'
export { Reentry } from './sequences/reentry.ts'
export { Returned } from './sequences/returned.ts'
export { exactStep, nearestStep, toRecording } from './sequences/saved-calls.ts'
export { Senders } from './sequences/senders.ts'
export { shrinkSequence } from './sequences/shrink.ts'
export * from './sequences/stage.ts'
export { withStandIns } from './sequences/stand-ins.ts'
export { Steering } from './sequences/steering.ts'
export {
  Action,
  type Method,
  type Payment,
  type PlayedStep,
  type Sequence,
  type Step,
  type Target,
} from './sequences/steps.ts'
export {
  fromAbiValues,
  type Input,
  isInRange,
  shapeOfFields,
  type Tuple,
  WORD_SIZE,
} from './shapes.ts'
export { isSameFailure, outlineOf, ShrinkBudget, shrinkInput } from './shrink.ts'
