import { defineConfig } from 'cheatvm'
import { minter } from '../extensions/minter.ts'
import { reentrancy } from '../extensions/reentrancy.ts'
import { tokenFlows } from '../extensions/token-flows.ts'

export default defineConfig({ precompiles: [minter], inspectors: [reentrancy, tokenFlows] })
