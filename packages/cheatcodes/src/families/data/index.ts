import type { Family } from '../../define.ts'
import { artifacts } from './artifacts.ts'
import { broadcastFiles } from './broadcast-files.ts'
import { environment } from './environment.ts'
import { ffi } from './ffi.ts'
import { files } from './files.ts'
import { host } from './host.ts'
import { json } from './json.ts'
import { rpcUrls } from './rpc-urls.ts'
import { serialization } from './serialization.ts'
import { strings } from './strings.ts'
import { toml } from './toml.ts'

export const dataFamilies: readonly Family[] = [
  strings,
  environment,
  rpcUrls,
  files,
  artifacts,
  broadcastFiles,
  ffi,
  host,
  json,
  serialization,
  toml,
]
