import { matchers } from '../../packages/mocha/src/chai/index.ts'

/** A fresh chai with the matchers, which would otherwise loosen `equal` for every test file. */
export async function ownChai(name = 'chai', before = [], after = []) {
  const loaded = await import(`${import.meta.resolve(name)}?${crypto.randomUUID()}`)
  const chai = loaded.default ?? loaded
  for (const plugin of [...before, matchers, ...after]) chai.use(plugin)
  return chai
}
