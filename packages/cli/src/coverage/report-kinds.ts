export type ReportKind = 'summary' | 'lcov' | 'html'

export const REPORT_KINDS: readonly string[] = ['summary', 'lcov', 'html'] satisfies ReportKind[]
