/** JSON-RPC methods by name. They take the request's parameters, and may return bigints and bytes. */
export type Methods = Record<string, (...params: unknown[]) => unknown>

/** Gives each method both the name that anvil has for it and the one that Hardhat has. */
export function forBothNodes(methods: Methods, hardhatPrefix = 'hardhat'): Methods {
  return Object.fromEntries(
    Object.entries(methods).flatMap(([name, method]) => [
      [`${hardhatPrefix}_${name}`, method],
      [`anvil_${name}`, method],
    ]),
  )
}
