import { defineConfig, defineInspector, definePrecompile } from 'cheatvm'

const address = `0x${'0'.repeat(36)}0400` as const

definePrecompile({
  name: 'ranks',
  address,
  types: ['struct Pair { address who; uint8 rank; }'],
  events: ['Ranked(address indexed who, Pair pair)'],
  errors: ['Refused(string why)'],
  functions: (declare) => [
    declare('rank(Pair pair) returns (uint8)', '', ({ emit, error }, [pair]) => {
      emit('Ranked', [pair.who, pair])
      // @ts-expect-error: there is no such event
      emit('Refused', ['no'])
      // @ts-expect-error: an argument is missing
      emit('Ranked', [pair.who])
      // @ts-expect-error: the error takes a string
      error('Refused', [1n])
      return pair.rank
    }),
    // @ts-expect-error: the result is a bool
    declare('isOpen() view returns (bool)', '', () => 1n),
  ],
})
// @ts-expect-error: signatures need a name for their interface
definePrecompile({ address, functions: () => [] })

const sums = defineInspector({
  name: 'sums',
  state: () => ({ calls: 0 }),
  enter({ state, report, world }, { value, target }) {
    state.calls++
    report(value)
    // @ts-expect-error: `merge` has said what a finding is
    report('much')
    // @ts-expect-error: an inspector only reads
    world.setBalance(target, 0n)
  },
  merge: (values: bigint[]) => [values.reduce((sum, value) => sum + value, 0n)],
})
defineConfig({ inspectors: [sums] })
// @ts-expect-error: hooks alone are no inspector
defineConfig({ inspectors: [{ name: 'bare', enter() {} }] })
