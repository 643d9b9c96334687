// Makes, steers, keeps and shrinks inputs. It knows nothing of suites or verdicts.

export { encodeCall } from './calldata.ts'
export { type Fixture, type Fixtures, fixtureValues } from './fixture-values.ts'
export { Fuzzer, type FuzzerOptions, type SetUpFindings } from './fuzzer.ts'
export { Inputs } from './inputs.ts'
export { type FoundFailure, type SavedFailure, SavedFailures } from './saved-failures.ts'
export { type Entry, Planner } from './sequences/planner.ts'
export { Reentry } from './sequences/reentry.ts'
export { Senders } from './sequences/senders.ts'
export { shrinkSequence } from './sequences/shrink.ts'
export { type Checkpoint, Steering } from './sequences/steering.ts'
export {
  Action,
  fromSavedCall,
  type Method,
  type PlayedStep,
  type Step,
  type Target,
  toSavedCall,
} from './sequences/steps.ts'
export { type Input, shapeOfFields, type Tuple, WORD_SIZE } from './shapes.ts'
export { isSameFailure, ShrinkBudget, shrinkInput } from './shrink.ts'
