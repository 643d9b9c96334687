export type * from '../analysis/index.ts'
