// A module of its own, which a run that calls neither of these precompiles never loads.

export { compress } from './blake2f'
export { limbBitsFor, power } from './montgomery'

/** Where the host puts a function's input, and finds its output. */
export const BUFFER: usize = memory.data(2048, 8)
