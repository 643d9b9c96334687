import { untimed } from './untimed.ts'

let client: Promise<typeof import('./ethers-client.ts')> | undefined

/**
 * The ethers provider and signer, which many programs never need. A runtime loads them as a
 * request, so that the end of a test waits for it.
 */
export function loadClient(): Promise<typeof import('./ethers-client.ts')> {
  client ??= untimed(() => import('./ethers-client.ts'))
  return client
}
