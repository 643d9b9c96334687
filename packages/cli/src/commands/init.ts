import { existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import type { Command } from 'commander'
import { loadConfig } from '#compiler'
import { CONFIG_FILES } from '#project'
import { printNote } from '../terminal.ts'
import { defaultInterfaceFile, generateSolidity } from './generate.ts'

const CONFIG = `import { CheatError, defineCheatcodes, defineConfig } from 'cheatvm'

// After changing a signature, run \`cheatvm generate\`.
const calendar = defineCheatcodes({
  name: 'calendar',
  cheats: (cheat) => [
    cheat('warpTo(string date)', 'Moves the block to an ISO 8601 date.', ({ block }, [date]) => {
      const milliseconds = Date.parse(date)
      if (!(milliseconds >= 0)) throw new CheatError(\`"\${date}" is not a date since 1970\`)
      block.timestamp = BigInt(milliseconds) / 1000n
    }),
  ],
})

export default defineConfig({ cheatcodes: [calendar] })
`

const SOLIDITY_HEADER = `// SPDX-License-Identifier: UNLICENSED
pragma solidity ^0.8.13;
`

const CONTRACT = `${SOLIDITY_HEADER}
contract Counter {
    uint256 public count;
    uint256 public changedAt;

    function add(uint128 amount) external {
        count += amount;
        changedAt = block.timestamp;
    }
}
`

const TEST = `${SOLIDITY_HEADER}
import {Test} from "cheatvm/Test.sol";
import {Counter} from "../src/Counter.sol";
import {calendar} from "./Cheatcodes.sol";

contract CounterTest is Test {
    Counter counter;

    function setUp() public {
        counter = new Counter();
    }

    function test_remembersTheTime() public {
        calendar.warpTo("2030-01-01");
        counter.add(1);
        assertEq(counter.changedAt(), 1893456000);
    }

    function testFuzz_adds(uint128 first, uint128 second) public {
        counter.add(first);
        counter.add(second);
        assertEq(counter.count(), uint256(first) + second);
    }
}
`

const PROJECT = {
  'foundry.toml': '[profile.default]\nsrc = "src"\nout = "out"\n',
  '.gitignore': 'cache/\nout/\nnode_modules/\n.env\n',
  'src/Counter.sol': CONTRACT,
}

/** Returns whether the file is new. */
function create(file: string, content: string): boolean {
  const isNew = !lstatSync(file, { throwIfNoEntry: false })
  if (isNew) {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content, { flag: 'wx' })
  }
  printNote(`${isNew ? 'Created' : 'Kept'} ${relative('', file)}`)
  return isNew
}

async function init(folder: string): Promise<void> {
  const root = resolve(folder)
  // A Foundry project gets only the cheatcode. The example test needs both it and the contract.
  const isNewProject = !existsSync(join(root, 'foundry.toml'))
  const [, , hasContract] = isNewProject
    ? Object.entries(PROJECT).map(([name, content]) => create(join(root, name), content))
    : []
  const configFile =
    CONFIG_FILES.find((name) => existsSync(join(root, name))) ?? 'cheatvm.config.ts'
  if (create(join(root, configFile), CONFIG)) {
    const config = loadConfig({ root, purpose: 'inspect' })
    const hasInterface = create(defaultInterfaceFile(config), await generateSolidity(config))
    if (hasContract && hasInterface) create(join(config.test, 'Counter.t.sol'), TEST)
  }
  printNote('Run the tests with `cheatvm test`.')
}

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('make a small project with a custom cheatcode; no file is overwritten')
    .argument('[folder]', 'where to make it', '.')
    .action(init)
}
