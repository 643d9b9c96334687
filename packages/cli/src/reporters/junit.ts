import type { SuiteResult, TestResult } from '#runner'
import { escapeMarkup } from '../markup.ts'
import { print } from '../output.ts'
import { plainColors } from '../terminal.ts'
import type { Reporter } from './reporter.ts'
import { suiteFooter, testLines } from './text.ts'

function element(name: string, attributes: object, children: readonly string[] = []): string[] {
  const start = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${escapeMarkup(String(value)).replaceAll('\n', '&#10;')}"`)
    .join('')
  if (children.length === 0) return [`<${name}${start}/>`]
  return [`<${name}${start}>`, ...children.map((line) => `    ${line}`), `</${name}>`]
}

function output(lines: readonly string[]): string {
  return `<system-out>${escapeMarkup(lines.join('\n').trimEnd())}</system-out>`
}

function seconds(milliseconds: number): string {
  return (milliseconds / 1000).toFixed(3)
}

function counts(tests: readonly TestResult[]): object {
  const count = (wanted: string): number => tests.filter(({ status }) => status === wanted).length
  return { tests: tests.length, failures: count('Failure'), errors: 0, skipped: count('Skipped') }
}

function testCase(test: TestResult, classname: string): string[] {
  const { signature, status, reason, milliseconds } = test
  const tag = status === 'Failure' ? 'failure' : 'skipped'
  return element('testcase', { name: signature, classname, time: seconds(milliseconds) }, [
    ...(status === 'Success' ? [] : element(tag, { message: reason })),
    output(testLines(test, plainColors)),
  ])
}

function testSuite(suite: SuiteResult): string[] {
  const { id, tests, milliseconds } = suite
  return element('testsuite', { name: id, ...counts(tests), time: seconds(milliseconds) }, [
    ...tests.flatMap((test) => testCase(test, id)),
    output([suiteFooter(suite, plainColors)]),
  ])
}

/** Prints one JUnit document at the end. */
export function junitReporter(): Reporter {
  return {
    onEnd(results, milliseconds) {
      const attributes = {
        name: 'Test run',
        ...counts(results.flatMap(({ tests }) => tests)),
        timestamp: new Date().toISOString(),
        time: seconds(milliseconds),
      }
      print([
        '<?xml version="1.0" encoding="UTF-8"?>',
        ...element('testsuites', attributes, results.flatMap(testSuite)),
      ])
    },
  }
}
