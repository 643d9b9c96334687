import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  unlinkSync,
} from 'node:fs'
import { fromHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { quote } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { DIR_ENTRY, walkDirectory } from './directory-walk.ts'
import { attempt, readBytes, readText, writeAllowedFile } from './file-io.ts'
import { type LineReader, readLine } from './line-reader.ts'
import {
  allowedEntry,
  allowedPath,
  removableEntry,
  removableTree,
  writablePath,
} from './permissions.ts'

const FS_METADATA =
  'struct FsMetadata { bool isDir; bool isSymlink; uint256 length; bool readOnly; uint256 modified; uint256 accessed; uint256 created; }'
const ANY_WRITE_BIT = 0o222

function statsIfAny(settings: CheatSettings, path: string): Stats | undefined {
  const real = allowedPath(settings, path, 'read')
  return existsSync(real) ? statSync(real, { throwIfNoEntry: false }) : undefined
}

function metadataOf(real: string): SolidityValue<'FsMetadata', typeof FS_METADATA> {
  const stats = attempt(undefined, () => statSync(real))
  const seconds = (milliseconds: number): bigint =>
    BigInt(Math.max(0, Math.floor(milliseconds / 1000)))
  return {
    isDir: stats.isDirectory(),
    isSymlink: stats.isSymbolicLink(),
    length: BigInt(stats.size),
    readOnly: (stats.mode & ANY_WRITE_BIT) === 0,
    modified: seconds(stats.mtimeMs),
    accessed: seconds(stats.atimeMs),
    created: seconds(stats.birthtimeMs),
  }
}

function copyFile(from: string, to: string): number {
  const failure = `failed to copy from ${quote(from)} to ${quote(to)}`
  return attempt(failure, () => {
    if (!statSync(from).isFile()) {
      const reason = 'the source path is neither a regular file nor a symlink to a regular file'
      throw new CheatError(`${failure}: ${reason}`)
    }
    copyFileSync(from, to)
    return statSync(to).size
  })
}

function removeDirectory(real: string, isRecursive: boolean): void {
  attempt(`failed to remove dir ${quote(real)}`, () => {
    // `rmSync` would remove a file too, where `rmdirSync` fails as it should.
    if (isRecursive && !lstatSync(real).isFile()) rmSync(real, { recursive: true })
    else rmdirSync(real)
  })
}

export const files = defineCheatcodes({
  name: 'files',
  address: VM_ADDRESS,
  isExternal: true,
  types: [DIR_ENTRY, FS_METADATA],
  state: () => new Map<string, LineReader>(),
  needsInterceptor: false,
  cheats: (cheat) => [
    cheat(
      'projectRoot() view returns (string path)',
      'Gives the absolute path of the project.',
      ({ settings }) => settings.root,
    ),
    cheat(
      'exists(string path) view returns (bool result)',
      'Tells whether a path leads to anything.',
      ({ settings }, [path]) => statsIfAny(settings, path) !== undefined,
    ),
    cheat(
      'isFile(string path) view returns (bool result)',
      'Tells whether a path leads to a regular file.',
      ({ settings }, [path]) => statsIfAny(settings, path)?.isFile() ?? false,
    ),
    cheat(
      'isDir(string path) view returns (bool result)',
      'Tells whether a path leads to a folder.',
      ({ settings }, [path]) => statsIfAny(settings, path)?.isDirectory() ?? false,
    ),
    cheat(
      'fsMetadata(string path) view returns (FsMetadata metadata)',
      'Gives the kind, size and times of what a path leads to.',
      ({ settings }, [path]) => metadataOf(allowedPath(settings, path, 'read')),
    ),
    cheat(
      'readFile(string path) view returns (string data)',
      'Reads a whole file as UTF-8 text.',
      ({ settings }, [path]) => readText(allowedPath(settings, path, 'read')),
    ),
    cheat(
      'readFileBinary(string path) view returns (bytes data)',
      'Reads a whole file as bytes.',
      ({ settings }, [path]) => readBytes(allowedPath(settings, path, 'read')),
    ),
    cheat(
      'readLine(string path) view returns (string line)',
      'Reads the next line of a file, or an empty string at its end.',
      ({ settings, state }, [path]) => {
        const real = allowedPath(settings, path, 'read')
        const reader = state.get(real) ?? { position: 0, pending: '' }
        state.set(real, reader)
        return readLine(real, reader)
      },
    ),
    cheat(
      'closeFile(string path)',
      'Makes `readLine` start again from the first line of a file.',
      ({ settings, state }, [path]) => {
        state.delete(allowedPath(settings, path, 'read'))
      },
    ),
    cheat(
      'readLink(string linkPath) view returns (string targetPath)',
      'Reads the target of a symbolic link. As in forge, only one that leads nowhere can be read.',
      ({ settings }, [path]) => {
        const link = allowedEntry(settings, path, 'read')
        return attempt(`failed to read from ${quote(link)}`, () => readlinkSync(link))
      },
    ),
    cheat(
      'readDir(string path) view returns (DirEntry[] entries)',
      'Lists what a folder holds, in the order of names.',
      ({ settings }, [path]) => walkDirectory(settings, path, 1n, false),
    ),
    cheat(
      'readDir(string path, uint64 maxDepth) view returns (DirEntry[] entries)',
      'Lists a folder and its subfolders, down to `maxDepth` levels.',
      ({ settings }, [path, maxDepth]) => walkDirectory(settings, path, maxDepth, false),
    ),
    cheat(
      'readDir(string path, uint64 maxDepth, bool followLinks) view returns (DirEntry[] entries)',
      'Lists a folder down to `maxDepth` levels, through symbolic links if asked.',
      ({ settings }, [path, maxDepth, follows]) => walkDirectory(settings, path, maxDepth, follows),
    ),
    cheat(
      'writeFile(string path, string data)',
      'Writes text to a file, in place of its content.',
      ({ settings }, [path, data]) => writeAllowedFile(settings, path, data),
    ),
    cheat(
      'writeFileBinary(string path, bytes data)',
      'Writes bytes to a file, in place of its content.',
      ({ settings }, [path, data]) => writeAllowedFile(settings, path, fromHex(data)),
    ),
    cheat(
      'writeLine(string path, string data)',
      'Adds a line to the end of a file.',
      ({ settings }, [path, data]) => writeAllowedFile(settings, path, `${data}\n`, 'a'),
    ),
    cheat(
      'copyFile(string from, string to) returns (uint64 copied)',
      'Copies a file, and returns its size.',
      ({ settings }, [from, to]) => {
        const [source, target] = [allowedPath(settings, from, 'read'), writablePath(settings, to)]
        settings.beforeFileChange?.(target)
        return copyFile(source, target)
      },
    ),
    cheat('removeFile(string path)', 'Removes a file.', ({ settings, state }, [path]) => {
      const real = removableEntry(settings, path)
      settings.beforeFileChange?.(real)
      state.delete(real)
      attempt(`failed to remove file ${quote(real)}`, () => unlinkSync(real))
    }),
    cheat(
      'createDir(string path, bool recursive)',
      'Makes a folder, and with `recursive` any missing parents too.',
      ({ settings }, [path, recursive]) => {
        const real = allowedEntry(settings, path, 'write')
        if (!existsSync(real)) settings.beforeFileChange?.(real)
        attempt(`failed to create dir ${quote(real)}`, () => mkdirSync(real, { recursive }))
      },
    ),
    cheat(
      'removeDir(string path, bool recursive)',
      'Removes an empty folder, or with `recursive` a folder and all that it holds.',
      ({ settings }, [path, recursive]) => {
        const real = removableTree(settings, path)
        settings.beforeFileChange?.(real)
        removeDirectory(real, recursive)
      },
    ),
  ],
  // Each transaction reads from the first line again, whatever `setUp` has read.
  isActive: (readers) => readers.size > 0,
  watchedDepth: () => 0,
  enter({ state }, call) {
    if (call.depth === 0) state.clear()
  },
})
