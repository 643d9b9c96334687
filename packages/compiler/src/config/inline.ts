import type { Table } from './values.ts'

/** The `forge-config:` comments of a contract: TOML tables by profile. */
export interface InlineConfig {
  contract?: Table
  functions: Record<string, Table>
}
