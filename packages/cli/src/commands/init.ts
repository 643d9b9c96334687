import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import type { Command } from 'commander'
import { type Config, loadConfig, ProjectError } from '#compiler'
import { CONFIG_FILES, loadExtensions } from '#project'
import { isExpected } from '../errors.ts'
import { createFile } from '../scaffold/create-file.ts'
import { readManifest } from '../scaffold/manifest.ts'
import { addMocha } from '../scaffold/mocha.ts'
import { printNote, printWarning } from '../terminal.ts'
import { generateTypes } from '../typings/project.ts'
import { COMMAND, defaultInterfaceFile, defaultTypesFile, generateSolidity } from './generate.ts'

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
    event Added(address indexed by, uint128 amount);

    uint256 public count;
    uint256 public changedAt;

    function add(uint128 amount) external {
        count += amount;
        changedAt = block.timestamp;
        emit Added(msg.sender, amount);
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

async function addTypes(config: Config): Promise<void> {
  try {
    const { cheatcodes } = await loadExtensions(config.root, config.cachePath)
    createFile(defaultTypesFile(config), await generateTypes(config, cheatcodes, COMMAND))
  } catch (error) {
    if (!isExpected(error)) throw error
    printWarning(`there are no types yet. Correct this, and run \`${COMMAND}\`:\n${error.message}`)
  }
}

/** A new foundry.toml would have it compiled with other settings than its own. */
function refuseHardhatProject(root: string): void {
  const { hardhatConfig } = loadConfig({ root, purpose: 'inspect' })
  if (!hardhatConfig) return
  throw new ProjectError(
    `first carry the compiler settings of ${hardhatConfig} over to a foundry.toml. ` +
      'node_modules/cheatvm/docs/hardhat.md shows how.',
  )
}

async function init(folder: string, { mocha }: { mocha?: boolean }): Promise<void> {
  const root = resolve(folder)
  // It is read first, so that a faulty one leaves no project half made.
  const manifest = mocha ? readManifest(root) : undefined
  // A Foundry project gets only the cheatcode. The example test needs both it and the contract.
  const isNewProject = !existsSync(join(root, 'foundry.toml'))
  if (isNewProject && existsSync(root)) refuseHardhatProject(root)
  const [, , hasContract = false] = isNewProject
    ? Object.entries(PROJECT).map(([name, content]) => createFile(join(root, name), content))
    : []
  const config = loadConfig({ root, purpose: 'inspect' })
  const configFile =
    CONFIG_FILES.find((name) => existsSync(join(root, name))) ?? 'cheatvm.config.ts'
  if (createFile(join(root, configFile), CONFIG)) {
    const source = generateSolidity(await loadExtensions(root, config.cachePath))
    const hasInterface = createFile(defaultInterfaceFile(config), source)
    if (hasContract && hasInterface) createFile(join(config.test, 'Counter.t.sol'), TEST)
  }
  if (!manifest) return printNote('Run the tests with `cheatvm test`.')

  const command = await addMocha(config, manifest, hasContract)
  await addTypes(config)
  const place = relative('', root)
  printNote(`Run the tests${place && ` in ${place}`} with \`npm install && ${command}\`.`)
}

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('make a small project with a custom cheatcode; no file is overwritten')
    .argument('[folder]', 'where to make it', '.')
    .option('--mocha', 'also set up TypeScript tests, and add what they need to package.json')
    .action(init)
}
