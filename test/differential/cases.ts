// The smallest forms of programs on which cheatvm once differed from forge.

export const cheat = (signature, ...args) => ({ op: 'cheat', signature, args })
export const callTo = (to, body, { op = 'call', gas = 1e6, value = 0 } = {}) => ({
  op,
  to,
  value,
  gas,
  selector: '0x11111111',
  body,
})
export const programOf = (...steps) => ({
  seed: 0,
  isolate: false,
  startsOnFork: false,
  stages: [[], steps],
})

const create = (...body) => ({ op: 'create', value: 0, body })
const signed = (op, to, ...body) => ({ op, to, value: 0, nonce: 0, gasPrice: 0, body })
/** With the contracts `first` and `second`. */
const program = (...steps) => ({ ...programOf(), stages: [[create(), create()], steps] })
const isolated = (...steps) => ({ ...program(...steps), isolate: true })

const revert = { op: 'revert' }
const sload = { op: 'sload', key: 0 }
const sstore = { op: 'sstore', key: 0, value: 1 }
const read = (of) => ({ op: 'account', of })
const fork = (block) => cheat('createSelectFork(string,uint256)', 'node', block)
const roll = cheat('rollFork(uint256)', 3)
const transact = (hash) => cheat('transact(bytes32)', hash)
const clone = (from, to) => cheat('cloneAccount(address,address)', from, to)
const undoneEtch = callTo('test', [cheat('etch(address,bytes)', 'alice', '0x00'), revert])

/** Each runs short of gas at another point. The roll then warms all that has been loaded. */
const starved = (step, name) =>
  [2000, 3500, 5000, 8000, 14_000].map((gas) =>
    program(fork(2), callTo('test', [step], { gas }), roll, read(name)),
  )

export const CASES = {
  'a clone of an account whose code has been undone': [
    program(undoneEtch, clone('alice', 'second'), read('second')),
    program(create(revert), clone('third', 'second'), read('second')),
    program(callTo('test', [create(), revert]), clone('third', 'second'), read('second')),
  ],
  'a clone of such an account after its code has been used': [
    program(undoneEtch, read('alice'), clone('alice', 'second'), read('second')),
    program(undoneEtch, callTo('alice', []), clone('alice', 'second'), read('second')),
  ],
  'a clone of a contract under construction': [
    program(create(clone('third', 'second')), read('second')),
  ],
  'an account that a frame could not pay to reach': [
    ...starved(read('remote'), 'remote'),
    ...starved(callTo('remote', []), 'remote'),
    ...starved(callTo('remote', [], { value: 1 }), 'remote'),
    ...starved({ op: 'selfdestruct', of: 'remote' }, 'remote'),
  ],
  'storage of a running contract that the selected fork has not loaded': [sload, sstore].map(
    (step) =>
      program(
        fork(2),
        cheat('createFork(string,uint256)', 'node', 3),
        callTo('remote', [callTo('test', [cheat('selectFork(uint256)', 1)]), step]),
      ),
  ),
  'the checks of executeTransaction in a transaction that it replays': [
    program(fork(2), signed('executeTransaction', 'test', transact('tx2'))),
    program(fork(2), signed('executeTransaction', 'test', fork(1), transact('tx2'))),
  ],
  'the fork id in the state diff of a replayed transaction': [
    program(
      fork(1),
      fork(2),
      cheat('startStateDiffRecording()'),
      transact('tx0'),
      cheat('stopAndReturnStateDiff()'),
    ),
  ],
  'a missing contract in an isolated creation': [
    isolated(fork(2), fork(3), create(callTo('test', [callTo('alice', []), revert]), revert)),
    isolated(fork(2), fork(3), callTo('test', [callTo('alice', []), revert])),
  ],
}
