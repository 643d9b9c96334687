export type { GasSummary } from './analysis/index.ts'
