import { defineConfig } from 'cheatvm'
import { calls } from './extensions/calls.ts'
import { exact } from './extensions/exact.ts'
import { oracle } from './extensions/oracle.ts'
import { sha512 } from './extensions/precompile.ts'

export default defineConfig({ cheatcodes: [oracle, calls, exact], precompiles: [sha512] })
