// esbuild puts a module that is imported dynamically in a function, and with it every module that
// it imports. That is nearly all of the CLI. Its constants and classes then become variables that
// V8's optimizer cannot rely on, and unused modules are kept. So this bundles twice: into chunks,
// and then the chunks into one script, where those that load later reach the others through a table.

import { basename, dirname, join } from 'node:path'
import { type BuildOptions, build, type Metafile, type OutputFile, type Plugin } from 'esbuild'

const TABLE = 'startedChunks'

/** The chunks that run before the entry does. */
function chunksAtStart({ outputs }: Metafile, entry: string): Set<string> {
  const imports = new Map(Object.entries(outputs).map(([path, chunk]) => [basename(path), chunk]))
  const names = new Set([entry])
  for (const name of names) {
    for (const { path, kind, external } of imports.get(name)?.imports ?? []) {
      if (kind === 'import-statement' && !external) names.add(basename(path))
    }
  }
  return names
}

function joinChunks(chunks: readonly OutputFile[], atStart: ReadonlySet<string>): Plugin {
  const texts = new Map(chunks.map(({ path, text }) => [basename(path), text]))
  return {
    name: 'chunks',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /./ }, ({ path, importer, namespace }) => {
        const name = basename(path)
        if (dirname(path) !== '.' || !texts.has(name)) return { path, external: true }
        const isLooked = namespace === 'chunk' && !atStart.has(importer) && atStart.has(name)
        return { path: name, namespace: isLooked ? 'table' : 'chunk' }
      })
      onLoad({ filter: /./ }, ({ path, namespace }) => ({
        contents: namespace === 'chunk' ? texts.get(path) : `module.exports=${TABLE}["${path}"]`,
      }))
    },
  }
}

/** Bundles an entry as `options` say. What it imports dynamically still runs only when it is asked for. */
export async function buildOneScript(entry: string, options: BuildOptions): Promise<OutputFile> {
  const { absWorkingDir = '', platform, target, external, logLevel } = options
  const { outputFiles, metafile } = await build({
    ...{ absWorkingDir, platform, target, external, logLevel },
    entryPoints: { entry },
    outdir: join(absWorkingDir, 'chunks'),
    bundle: true,
    splitting: true,
    format: 'esm',
    legalComments: 'inline',
    metafile: true,
    write: false,
  })
  const atStart = chunksAtStart(metafile, 'entry.js')
  const shared = [...atStart].slice(1)
  const contents = [
    ...shared.map((name, index) => `import * as chunk${index} from './${name}'`),
    `import './entry.js'`,
    `${TABLE}={${shared.map((name, index) => `"${name}":chunk${index}`)}}`,
  ].join('\n')
  const script = await build({
    ...options,
    banner: { js: `${options.banner?.js ?? ''}let ${TABLE};` },
    stdin: { contents },
    plugins: [joinChunks(outputFiles, atStart)],
    write: false,
  })
  return script.outputFiles[0] as OutputFile
}
