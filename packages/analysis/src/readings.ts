// How the runtimes of a measured command get their orders, and hand in what they have counted.

import { Buffer } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { appendFileSync, createReadStream, openSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import type { BuildDescriptor } from '#compiler'
import type { Hits } from './coverage/hits.ts'
import type { GasSample } from './gas/gas-meter.ts'

export interface Reading {
  hits?: Hits
  gasSamples?: GasSample[]
}

export interface MeasurementPlan {
  /** Where readings go. */
  folder: string
  build: BuildDescriptor
  /** Without it, gas is measured. */
  coverageBuild?: BuildDescriptor
}

const VARIABLE = 'CHEATVM_MEASUREMENT'

let ownFile: number | undefined

/** The environment for a command that is to be measured. */
export function withPlan(plan: MeasurementPlan): NodeJS.ProcessEnv {
  return { ...process.env, [VARIABLE]: JSON.stringify(plan) }
}

export function planOfThisProcess(): MeasurementPlan | undefined {
  const text = process.env[VARIABLE]
  return text ? JSON.parse(text) : undefined
}

/** Test frameworks kill their workers, so each reading is written at once, as a line of this thread's file. */
export function openReadings({ folder }: MeasurementPlan): (reading: Reading) => void {
  ownFile ??= openSync(join(folder, randomUUID()), 'a')
  const file = ownFile
  return (reading) => appendFileSync(file, `${serialize(reading).toString('base64')}\n`)
}

/** Undefined if no runtime has opened a file. A line that a kill has cut short is left out. */
export async function readReadings({ folder }: MeasurementPlan): Promise<Reading[] | undefined> {
  const names = readdirSync(folder)
  const readings: Reading[] = []
  for (const name of names) {
    let unfinished = ''
    for await (const chunk of createReadStream(join(folder, name), 'latin1')) {
      const lines = (unfinished + chunk).split('\n')
      unfinished = lines.pop() as string
      for (const line of lines) readings.push(deserialize(Buffer.from(line, 'base64')))
    }
  }
  return names.length > 0 ? readings : undefined
}
