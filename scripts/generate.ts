// Rewrites the Solidity interfaces and the cheatcode reference from the declarations.

import { writeFileSync } from 'node:fs'
import { builtInFiles } from '../packages/cheatcodes/src/generate/built-in-files.ts'

for (const [path, content] of builtInFiles()) {
  writeFileSync(new URL(`../${path}`, import.meta.url), content)
}
