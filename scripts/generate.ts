// Rewrites the Solidity interfaces, the selector list, the cheatcodes' types and their reference.

import { writeFileSync } from 'node:fs'
import { builtInFiles } from '../packages/cheatcodes/src/generate/built-in-files.ts'
import { cheatTypesFile } from './cheat-types.ts'

for (const [path, content] of [...builtInFiles(), cheatTypesFile()]) {
  writeFileSync(new URL(`../${path}`, import.meta.url), content)
}
