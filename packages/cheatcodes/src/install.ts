import { type Host, RemoteChains } from '#evm'
import { DEFAULT_CREATE2_DEPLOYER, DEFAULT_SENDER } from './addresses.ts'
import { DEFAULT_HANDLER_TIMEOUT_SECONDS } from './deadline.ts'
import type { Family } from './define.ts'
import { Dispatcher } from './dispatcher.ts'
import { steerHost } from './families/evm/steer-host.ts'
import { withBuiltInFamilies } from './families/index.ts'
import { rulesOf } from './forge-rules.ts'
import { describeRevert } from './format/revert.ts'
import { tapedPrecompile } from './precompiles/taped.ts'
import type { Precompile } from './precompiles/types.ts'
import type { CheatSettings } from './settings.ts'
import { DispatchTable, entriesOf, type TableEntry } from './table.ts'

/** Outside a project, cheatcodes reach no file and run no program. */
function defaultSettings(): Omit<CheatSettings, 'recorded'> {
  const root = process.cwd()
  return {
    rules: rulesOf(),
    root,
    outDirectory: `${root}/out`,
    broadcastDirectory: `${root}/broadcast`,
    bindingsPath: 'utils/JsonBindings.sol',
    structs: () => [],
    sourcePhrases: () => [],
    events: () => [],
    remap: (_importer, path) => path,
    artifacts: () => [],
    isLinked: () => false,
    knowsArtifacts: false,
    command: 'test',
    runningArtifact: undefined,
    describeRevert,
    eventSignature: () => undefined,
    environmentVariables: new Map(Object.entries(process.env as Record<string, string>)),
    filePermissions: [],
    allowsFfi: false,
    handlerTimeoutSeconds: DEFAULT_HANDLER_TIMEOUT_SECONDS,
    promptTimeoutSeconds: 120,
    allowsInternalExpectRevert: false,
    assertionsRevert: true,
    isTracing: true,
    isolatesCalls: false,
    isolatesTest: false,
    alwaysUsesCreate2Factory: false,
    create2Deployer: DEFAULT_CREATE2_DEPLOYER,
    sender: DEFAULT_SENDER,
    labels: new Map(),
    rpcEndpoints: new Map(),
    endpointOptions: () => ({}),
    remoteChains: new RemoteChains(),
    seed: 0n,
  }
}

export interface InstallOptions {
  /** Families to serve beside the built-in ones. */
  cheatcodes?: readonly Family[]
  precompiles?: readonly Precompile[]
  settings?: Partial<CheatSettings>
}

/** Reads a user's signatures. Throws for one that cannot be read, or whose selector is taken. */
export function checkCheatcodes(cheatcodes: readonly Family[]): TableEntry[] {
  new DispatchTable(withBuiltInFamilies(cheatcodes), cheatcodes)
  return cheatcodes.flatMap(entriesOf)
}

export async function installCheatcodes(
  host: Host,
  { cheatcodes, precompiles = [], settings }: InstallOptions = {},
): Promise<Dispatcher> {
  const families = withBuiltInFamilies(cheatcodes)
  const recorded: CheatSettings['recorded'] = (ask) => dispatcher.tape.perform(ask, 'fork') ?? ask()
  const dispatcher: Dispatcher = new Dispatcher(
    host,
    families,
    { ...defaultSettings(), recorded, ...settings },
    cheatcodes,
  )
  steerHost(host, dispatcher)
  await host.serve(dispatcher)
  const seconds = dispatcher.settings.handlerTimeoutSeconds
  const { tape } = dispatcher
  for (const precompile of precompiles)
    await host.addPrecompile(tapedPrecompile(precompile, tape, host, seconds))
  return dispatcher
}
