/** JSON-RPC methods by name. They take the request's parameters, and may return bigints and bytes. */
export type Methods = Record<string, (...params: unknown[]) => unknown>
