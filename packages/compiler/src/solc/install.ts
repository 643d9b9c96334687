// Downloads the official native builds. Nothing but `cheatvm solc install` comes here.

import { createHash, randomUUID } from 'node:crypto'
import { chmodSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { unescape as unescapeUrl } from 'node:querystring'
import { ProjectError } from '../errors.ts'
import { writeAtomically } from '../write.ts'
import { findNative, hasOfficialBuild, PLATFORM, works } from './native.ts'
import { compilerStore, NATIVE_NAME } from './user-store.ts'

const SILENCE_TIMEOUT_MS = 60_000

/** A platform's `list.json`. */
interface BuildList {
  builds: { path: string; sha256?: string }[]
  /** File names by version. */
  releases: Record<string, string>
}

/** Errors name only the host, since the rest of a mirror's URL may hold a key. */
async function download(mirror: URL, file: string): Promise<Buffer> {
  const { EnvHttpProxyAgent, fetch } = await import('undici')
  const url = new URL(mirror)
  const login = Buffer.from(unescapeUrl(`${url.username}:${url.password}`))
  const headers = login.length > 1 ? { authorization: `Basic ${login.toString('base64')}` } : {}
  Object.assign(url, {
    username: '',
    password: '',
    pathname: url.pathname.replace(/\/*$/, `/${file}`),
  })
  const timeouts = { headersTimeout: SILENCE_TIMEOUT_MS, bodyTimeout: SILENCE_TIMEOUT_MS }
  let problem: string
  try {
    // Proxies tend to refuse a tunnel to any port but 443, so plain HTTP goes without one.
    const dispatcher = new EnvHttpProxyAgent({ ...timeouts, proxyTunnel: false })
    const response = await fetch(url, { headers, dispatcher })
    if (response.ok) return Buffer.from(await response.arrayBuffer())
    problem = `HTTP ${response.status}`
  } catch (error) {
    const { code, message } = Object((error as Error).cause ?? error)
    problem = message || code
  }
  throw new ProjectError(
    `Cannot download ${file} from ${mirror.host}: ${problem}. Check your connection and ` +
      'HTTPS_PROXY, or name a mirror with --mirror.',
  )
}

async function findBuild(
  mirror: URL,
  platform: string,
  version: string,
): Promise<{ file: string; checksum: string }> {
  const name = `${platform}/list.json`
  const text = new TextDecoder().decode(await download(mirror, name))
  let build: BuildList['builds'][number] | undefined
  try {
    const { builds, releases }: BuildList = JSON.parse(text)
    const file = releases[version]
    build = builds.find(({ path }) => path === file)
  } catch {
    throw new ProjectError(
      `${name} from ${mirror.host} is not a list of solc builds. Check the mirror's URL.`,
    )
  }
  if (!build)
    throw new ProjectError(
      `${mirror.host} has no solc ${version} for ${platform}. Check the version.`,
    )
  const checksum = /^(?:0x)?([\da-f]{64})$/i.exec(String(build.sha256))?.[1]
  if (!checksum || !/^solc[\w.+-]*$/.test(build.path)) {
    throw new ProjectError(
      `${name} from ${mirror.host} lacks a file name or a SHA-256 for solc ${version}. Try another mirror.`,
    )
  }
  return { file: `${platform}/${build.path}`, checksum: checksum.toLowerCase() }
}

/** Builds find the program only once it is whole and known to run. */
function store(version: string, content: Uint8Array): string {
  const path = join(compilerStore(), version, NATIVE_NAME)
  const draft = join(compilerStore(), version, `${randomUUID()}-${NATIVE_NAME}`)
  try {
    writeAtomically(draft, content)
    chmodSync(draft, 0o755)
    if (!works({ version, path: draft })) {
      const need =
        process.platform === 'darwin' ? ' Those before 0.8.24 need Rosetta on Apple silicon.' : ''
      throw new ProjectError(
        `The official build of solc ${version} does not run on this machine, so it was not ` +
          `installed.${need} cheatvm can still compile with solc-js.`,
      )
    }
    renameSync(draft, path)
    return path
  } finally {
    rmSync(draft, { force: true })
  }
}

/** Gives the path of a native solc of that version, which it downloads if the user has none. */
export async function installNative(
  version: string,
  mirror: URL,
  onDownload: () => void,
): Promise<{ path: string; isNew: boolean }> {
  const present = findNative(version)
  if (present) return { path: present, isNew: false }
  if (!PLATFORM || !hasOfficialBuild(version)) {
    const since = PLATFORM ? `, only ${PLATFORM.since} and later` : ''
    throw new ProjectError(
      `There is no solc ${version} to install for ${process.platform} on ${process.arch}${since}. ` +
        'Put a build of your own on PATH, or go on with solc-js.',
    )
  }
  onDownload()
  const { file, checksum } = await findBuild(mirror, PLATFORM.name, version)
  const content = await download(mirror, file)
  const actual = createHash('sha256').update(content).digest('hex')
  if (actual !== checksum) {
    throw new ProjectError(
      `${file} from ${mirror.host} has the SHA-256 ${actual}, and not the published ${checksum}, ` +
        'so it was not installed. Try again, or name another mirror with --mirror.',
    )
  }
  return { path: store(version, content), isNew: true }
}
