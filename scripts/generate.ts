// Rewrites the Solidity interfaces, the selector list and the cheatcode reference.

import { writeFileSync } from 'node:fs'
import { builtInFiles } from '../packages/cheatcodes/src/generate/built-in-files.ts'

for (const [path, content] of builtInFiles()) {
  writeFileSync(new URL(`../${path}`, import.meta.url), content)
}
