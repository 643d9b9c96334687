/** JSON-RPC methods by name. They take the request's parameters, and may return bigints and bytes. */
export type Methods = Record<string, (...params: unknown[]) => unknown>

/** Gives each method both the name that Hardhat has for it and the one that anvil has. */
export function forBothNodes(methods: Methods): Methods {
  return Object.fromEntries(
    Object.entries(methods).flatMap(([name, method]) => [
      [`hardhat_${name}`, method],
      [`anvil_${name}`, method],
    ]),
  )
}
