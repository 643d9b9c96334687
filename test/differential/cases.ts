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
const salted = { ...create(), op: 'create2' }
const signed = (op, to, ...body) => ({ op, to, value: 0, nonce: 0, gasPrice: 0, body })
const signedAgain = (nonce) => ({ ...signed('executeTransaction', 'second'), nonce })
/** With the contracts `first` and `second`. */
const program = (...steps) => ({ ...programOf(), stages: [[create(), create()], steps] })
const isolated = (...steps) => ({ ...program(...steps), isolate: true })

// Steps are numbered by identity, so one that a program has twice must be copied.
/** An invariant test with these handler calls, and a last one that reads `first`'s slot. */
const campaign = (setUp, ...calls) => ({
  ...programOf(),
  stages: [[create(), ...setUp], [], ...calls, [{ ...sload }]],
})

const revert = { op: 'revert' }
const context = { op: 'context' }
const log = { op: 'log', key: 0, value: 0 }
const bubble = { op: 'bubble' }
/** Fails with no data. */
const halt = callTo('test', [{ op: 'invalid' }], { gas: 10_000 })
const sload = { op: 'sload', key: 0 }
const sstore = { op: 'sstore', key: 0, value: 1 }
const read = (of) => ({ op: 'account', of })
const fork = (block) => cheat('createSelectFork(string,uint256)', 'node', block)
const forkAt = (hash) => cheat('createSelectFork(string,bytes32)', 'node', hash)
const roll = cheat('rollFork(uint256)', 3)
const select = (id) => cheat('selectFork(uint256)', id)
const snapshot = cheat('snapshotState()')
const restore = cheat('revertToState(uint256)', 0)
const transact = (hash) => cheat('transact(bytes32)', hash)
const clone = (from, to) => cheat('cloneAccount(address,address)', from, to)
const undoneEtch = callTo('test', [cheat('etch(address,bytes)', 'alice', '0x00'), revert])

/** Each runs short of gas at another point. The roll then warms all that has been loaded. */
const starved = (step, name) =>
  [2000, 3500, 5000, 8000, 14_000].map((gas) =>
    program(fork(2), callTo('test', [step], { gas }), roll, read(name)),
  )

/** Cheatcodes that act on the end of the next call, and the steps that show what they have left. */
const AROUND_A_CALL = [
  [[cheat('expectRevert()')], [cheat('lastCallGas()')]],
  [[cheat('expectRevert(uint64)', 2)], []],
  [[cheat('prank(address,address)', 'alice', 'alice')], [context]],
  [[cheat('broadcast(address)', 'alice')], [context]],
  [[cheat('expectEmit(uint64)', 2), log], []],
  [[cheat('startStateDiffRecording()')], [cheat('stopAndReturnStateDiff()')]],
]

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
  'the forks that a missing contract is said to be on': [
    program(fork(0), fork(2), select(0), callTo('remote', []), select(1), callTo('test', [revert])),
  ],
  'a mock as no missing contract': [
    program(
      fork(1),
      cheat('mockCall(address,bytes,bytes)', 'alice', '0x11', '0x'),
      fork(2),
      callTo('alice', []),
      callTo('test', [revert]),
    ),
  ],
  'a persistent slot that a frame could not pay to read': [
    program(
      fork(3),
      callTo('remote', [{ op: 'sload', key: 1 }], { gas: 2500 }),
      cheat('makePersistent(address)', 'remote'),
      fork(2),
      cheat('load(address,bytes32)', 'remote', 1),
    ),
  ],
  'a gas section that a constructor ends': [
    program(
      cheat('startSnapshotGas(string,string)', 'group', 'name'),
      create(cheat('stopSnapshotGas()'), revert),
    ),
  ],
  'the code that deployCode could not pay for': [26_000, 27_000, 28_000, 29_000, 30_000].map(
    (gas) =>
      program(callTo('test', [cheat('deployCode(string)', 'Interpreter.sol:Witness')], { gas })),
  ),
  "a handler's storage after it has restored a snapshot from setUp": [
    campaign([cheat('snapshotState()')], [sstore], [], [cheat('revertToState(uint256)', 0)]),
  ],
  'a deletion after an attempt to restore a snapshot that is not there': [
    {
      ...programOf(),
      stages: [
        [cheat('snapshotState()')],
        [cheat('revertToState(uint256)', 2), cheat('deleteStateSnapshot(uint256)', 0)],
      ],
    },
  ],
  'a slot that warmSlot warms in an isolated call': [
    isolated(
      sstore,
      callTo('test', [cheat('warmSlot(address,bytes32)', 'test', 0), { ...sstore, value: 2 }]),
    ),
  ],
  "the value of a call that overflows its target's balance": [program, isolated].map((make) =>
    make(
      cheat('deal(address,uint256)', 'first', `0x${'f'.repeat(64)}`),
      callTo('first', [], { value: 1 }),
      read('test'),
    ),
  ),
  'the turn of mockCalls after a call whose value cannot be moved': [
    ['test', 0],
    ['second', `0x${'f'.repeat(64)}`],
  ].map(([account, balance]) =>
    program(
      cheat('mockCalls(address,bytes,bytes[])', 'second', '0x11', ['0x1234', '0x']),
      cheat('deal(address,uint256)', account, balance),
      callTo('second', [], { value: 1 }),
      callTo('second', []),
    ),
  ),
  'the cheatcodes of a contract that a broadcast has sent through the factory': [false, true].map(
    (startsOnFork) => ({
      ...program(fork(2), cheat('startBroadcast(address)', 'alice'), {
        ...create(cheat('getNonce(address)', 'alice')),
        op: 'create2',
      }),
      startsOnFork,
    }),
  ),
  'the last call after executeTransaction': [program, isolated].map((make) =>
    make(
      callTo('first', []),
      signed('executeTransaction', 'second', sload),
      cheat('lastCallGas()'),
    ),
  ),
  'expectRevert before executeTransaction, with or without another inside it': [
    ...[program, isolated].flatMap((make) =>
      [[], [signedAgain(0)], [signedAgain(1)]].flatMap((inner) =>
        // With only a revert inside it, forge ends the test and cheatvm goes on.
        (inner.length > 0 ? [[], [revert]] : [[]]).map((end) =>
          make(cheat('expectRevert()'), signed('executeTransaction', 'first', ...inner, ...end)),
        ),
      ),
    ),
    program(cheat('expectRevert()'), signed('executeTransaction', 'alice')),
    program(cheat('expectRevert()'), signedAgain(1)),
  ],
  'the end of an isolated call that has used executeTransaction': AROUND_A_CALL.flatMap(
    ([before, after]) =>
      [[], [revert], [{ op: 'invalid' }]].flatMap((end) => {
        const body = [sstore, { ...sstore, value: 0 }, signedAgain(0), log, ...end]
        return [callTo('first', body), create(...body)].map((frame) =>
          isolated(...before, frame, ...after),
        )
      }),
  ),
  'expectRevert before a creation that cannot pay for its code': [
    program(callTo('test', [cheat('expectRevert(bytes)', '0x1234'), create()], { gas: 300_000 })),
  ],
  'a state diff of what an account creates under a prank or broadcast from setUp': [
    'startPrank(address)',
    'startBroadcast(address)',
  ].flatMap((start) =>
    [cheat('deployCode(string)', 'Interpreter.sol:Witness'), create()].map((creation) => ({
      ...programOf(),
      stages: [
        [cheat(start, 'alice'), { ...creation }],
        [cheat('startStateDiffRecording()'), creation, cheat('stopAndReturnStateDiff()')],
      ],
    })),
  ),
  'the gas of a creation that collides, with or without expectRevert': [program, isolated].flatMap(
    (make) =>
      [[], [cheat('expectRevert()')]].map((expectation) =>
        make(salted, callTo('test', [...expectation, salted])),
      ),
  ),
  'a persistent account that was called without code, beside another fork': [
    {
      ...campaign(
        [cheat('createFork(string,uint256)', 'node', 2), callTo('origin', [])],
        [],
        [select(1), cheat('etch(address,bytes)', 'origin', '0x00')],
        [read('origin')],
      ),
      startsOnFork: true,
    },
  ],
  'what a handler call has only read of an account that is then made persistent': [
    [cheat('load(address,bytes32)', 'remote', 0)],
    [callTo('remote', [{ ...sload }]), revert],
    [callTo('remote', [{ ...sload }])],
  ].map((reading) => ({
    ...campaign([cheat('createFork(string,uint256)', 'node', 1)], [], reading, [
      cheat('makePersistent(address)', 'remote'),
      select(1),
      callTo('remote', [sload]),
    ]),
    startsOnFork: true,
  })),
  'a revert after a contract has ended on a fork that does not have it': [
    program(
      callTo('first', [
        callTo('test', [cheat('createFork(string,uint256)', 'node', 1), fork(2)]),
        { op: 'selfdestruct', of: 'first' },
      ]),
      callTo('test', [revert]),
    ),
  ],
  'a persistent account that setUp has read before its first fork': [
    {
      ...programOf(),
      stages: [
        [read('remote'), cheat('makePersistent(address)', 'remote'), fork(3)],
        [read('remote')],
      ],
    },
  ],
  'a slot of a persistent contract from before the first fork, after a roll': [
    {
      ...programOf(),
      stages: [
        [create(), cheat('makePersistent(address)', 'first'), fork(2), callTo('first', [sstore])],
        [roll, callTo('first', [sload])],
      ],
    },
  ],
  'the prices between entering a fork and the next call, after setEvmVersion': [
    program(cheat('setEvmVersion(string)', 'istanbul'), fork(2), sload, roll, sstore),
  ],
  'an empty revert after a call to no code, beside an invariant': [
    campaign([], [callTo('test', [callTo('test', [read('alice'), halt, bubble]), bubble])], [], []),
  ],
  'a gas section at the depth that executeTransaction runs at': [
    [callTo('first', [signed('executeTransaction', 'first', sstore)])],
    [callTo('first', [callTo('first', [signed('executeTransaction', 'first', sstore)])])],
    [signed('executeTransaction', 'first', sstore)],
    [signed('executeTransaction', 'first', signed('executeTransaction', 'second', sstore))],
  ].map((steps) =>
    program(
      callTo('first', [
        cheat('startSnapshotGas(string)', 'name'),
        ...steps,
        sload,
        cheat('stopSnapshotGas()'),
      ]),
    ),
  ),
  'a persistent account that was only read, after a snapshot from before the first fork and a roll':
    [
      [read('remote'), cheat('makePersistent(address)', 'remote')],
      [callTo('remote', [{ ...sload }]), clone('second', 'remote')],
      [clone('second', 'remote')],
      [transact('tx2'), read('remote'), cheat('makePersistent(address)', 'remote')],
    ].flatMap((steps) =>
      [cheat('rollFork(uint256)', 1), cheat('rollFork(bytes32)', 'tx1')].map((rolling) =>
        program(
          snapshot,
          fork(3),
          ...steps,
          restore,
          rolling,
          read('remote'),
          callTo('remote', [sload]),
        ),
      ),
    ),
  'a slot from before the first fork, after a snapshot and a new fork': [
    'origin',
    'remote',
  ].flatMap((of) =>
    [[restore], []].map((restoring) => ({
      ...programOf(),
      stages: [
        [cheat('makePersistent(address)', of), cheat('deal(address,uint256)', of, 1)],
        [
          snapshot,
          cheat('store(address,bytes32,bytes32)', of, 1, 5),
          fork(1),
          ...restoring,
          fork(2),
          cheat('load(address,bytes32)', of, 1),
        ],
      ],
    })),
  ),
  'the checks that come back with a snapshot from inside executeTransaction': [
    [callTo('first', [sstore])],
    [cheat('prank(address)', 'alice'), callTo('first', [sstore])],
    ...[1e6, 2e7].map((gas) => [
      cheat('setNonce(address,uint64)', 'alice', 1),
      cheat('prank(address)', 'alice'),
      callTo('first', [sstore], { gas }),
    ]),
    [{ ...signed('broadcastRawTransaction', 'first'), nonce: 7 }],
    [fork(2), callTo('test', [sstore])],
  ].map((steps) =>
    isolated(
      signed('executeTransaction', 'first', snapshot),
      callTo('test', [restore], { op: 'delegatecall' }),
      ...steps,
    ),
  ),
  'the transactions before a fork, while gas is paused': [
    program(cheat('pauseGasMetering()'), forkAt('tx1'), read('author'), context),
  ],
  'a gas section of a test that begins with gas paused': [
    'resetGasMetering()',
    'resumeGasMetering()',
  ].map((ending) => ({
    ...programOf(),
    stages: [
      [cheat('pauseGasMetering()')],
      [
        cheat('startSnapshotGas(string,string)', 'group', 'name'),
        callTo('test', [cheat(ending)]),
        cheat('stopSnapshotGas()'),
      ],
    ],
  })),
  'a slot beneath a creation that has been undone': [
    [],
    [signed('broadcastRawTransaction', 'first')],
  ].map((steps) => ({
    ...programOf(),
    stages: [
      [create(), cheat('store(address,bytes32,bytes32)', 'grandchild', 0, 1)],
      [
        callTo('first', [create(), ...steps, revert]),
        cheat('load(address,bytes32)', 'grandchild', 0),
      ],
    ],
  })),
  'a nonce that a handler cannot lower on a fork': [fork(2), forkAt('tx2')].flatMap((forking) =>
    [0, 5].map((nonce) =>
      campaign([], [forking, cheat('setNonce(address,uint64)', 'remote', nonce)], [read('remote')]),
    ),
  ),
  'a mocked function whose stand-in is a delegation': [program, isolated].flatMap((make) =>
    ['call', 'delegatecall'].map((op) =>
      make(
        cheat('etch(address,bytes)', 'alice', 'delegation'),
        cheat('mockFunction(address,address,bytes)', 'second', 'alice', '0x11111111'),
        callTo('second', [], { op }),
        cheat('lastCallGas()'),
      ),
    ),
  ),
  'copyStorage onto a new account that a raw transaction has stored': [
    {
      ...programOf(),
      stages: [
        [
          create({ ...sstore }),
          signed('broadcastRawTransaction', 'third'),
          cheat('copyStorage(address,address)', 'third', 'first'),
        ],
        [callTo('first', [{ ...sload }])],
      ],
    },
  ],
  'a recorded access that halts, on an account that then changes forks': [
    callTo('remote', [{ ...sstore }], { op: 'staticcall' }),
    callTo('remote', [{ ...sload }], { gas: 2000 }),
  ].map((halting) =>
    program(
      fork(3),
      cheat('record()'),
      cheat('makePersistent(address)', 'remote'),
      halting,
      fork(2),
      callTo('remote', [{ ...sload }]),
    ),
  ),
  'a revert after a roll, when an isolated call has paid the coinbase': [
    {
      ...programOf(),
      isolate: true,
      startsOnFork: true,
      stages: [
        [create(), callTo('first', [roll, { ...sstore }, revert], { gas: 8e6 })],
        [callTo('first', [{ ...sload }])],
      ],
    },
  ],
  'a persistent account that no fork has stored, on a fork that was made later': [
    {
      ...programOf(),
      stages: [
        [
          create({ ...sstore }),
          cheat('createFork(string,uint256)', 'node', 3),
          callTo(
            'first',
            [
              fork(2),
              cheat('cool(address)', 'first'),
              cheat('createFork(string,uint256)', 'node', 3),
            ],
            { gas: 4e6 },
          ),
        ],
        [select(2), cheat('load(address,bytes32)', 'first', 0)],
      ],
    },
  ],
  'a state diff that names an account with no changes': [sload, { ...sstore }].map((step) => ({
    ...programOf(),
    stages: [
      [create(), cheat('startStateDiffRecording()'), callTo('first', [{ ...step }, revert])],
      [cheat('getStateDiffJson()'), callTo('first', [])],
    ],
  })),
  'cool on a new account that a raw transaction has stored': [
    {
      ...programOf(),
      stages: [
        [
          create({ ...sstore }),
          signed('broadcastRawTransaction', 'third'),
          cheat('cool(address)', 'first'),
        ],
        [callTo('first', [{ ...sload }])],
      ],
    },
  ],
  'copyStorage from an account whose creation has cleared its storage': [
    {
      ...programOf(),
      stages: [
        [
          create({ ...sstore }),
          cheat('copyStorage(address,address)', 'first', 'grandchild'),
          callTo('grandchild', [], { value: 1 }),
        ],
        [
          callTo(
            'first',
            [create(), cheat('copyStorage(address,address)', 'grandchild', 'first')],
            { gas: 8e6 },
          ),
          callTo('first', [{ ...sload }]),
        ],
      ],
    },
  ],
  'a roll to a transaction whose replay fails': [
    program(
      fork(3),
      cheat('etch(address,bytes)', 'author', '0x00'),
      cheat('makePersistent(address)', 'author'),
      cheat('fee(uint256)', 0),
      cheat('rollFork(bytes32)', 'tx2'),
      context,
    ),
    {
      ...programOf(),
      stages: [
        [callTo('test', [clone('test', 'author'), revert]), create(fork(3))],
        [cheat('fee(uint256)', 0), cheat('rollFork(bytes32)', 'tx2'), context],
      ],
    },
  ],
  'copyStorage onto a new account, in an isolated call that has replayed a block': [
    {
      ...programOf(),
      isolate: true,
      startsOnFork: true,
      stages: [
        [
          create({ ...sstore }),
          create(),
          callTo(
            'second',
            [
              cheat('rollFork(bytes32)', 'tx2'),
              cheat('copyStorage(address,address)', 'remote', 'first'),
            ],
            { gas: 8e6 },
          ),
        ],
        [cheat('load(address,bytes32)', 'first', 0)],
      ],
    },
  ],
  'storage beneath a creation that reverts': [[], [sload], [sstore]].map((body) => ({
    ...programOf(),
    stages: [
      [create(), create(), cheat('store(address,bytes32,bytes32)', 'third', 0, 2)],
      [
        create(...body.map((step) => ({ ...step })), { ...revert }),
        cheat('load(address,bytes32)', 'third', 0),
      ],
    ],
  })),
  'an isolated creation that is no valid transaction, or that halts': [
    [cheat('blobhashes(bytes32[])', [1]), create()],
    [cheat('blobhashes(bytes32[])', [1]), cheat('expectRevert()'), create()],
    [create({ op: 'invalid' })],
    [cheat('expectRevert()'), create({ op: 'invalid' })],
  ].map((steps) =>
    isolated(
      cheat('startStateDiffRecording()'),
      ...steps,
      cheat('stopAndReturnStateDiff()'),
      read('third'),
    ),
  ),
  'a clone from before the first fork, in a replayed block': [
    programOf(
      clone('third', 'remote'),
      fork(3),
      cheat('rollFork(bytes32)', 'tx2'),
      cheat('load(address,bytes32)', 'remote', 0),
    ),
  ],
  'storage of a contract from before the first fork, on a later one': [
    [[cheat('makePersistent(address)', 'first'), { ...sstore }], [fork(1)]],
    [
      [cheat('makePersistent(address)', 'first'), { ...sstore }],
      [fork(1), select(0)],
    ],
    [
      [{ ...sstore }, fork(3)],
      [cheat('rollFork(uint256)', 2), select(0)],
    ],
    [[{ ...sstore }, fork(3)], [select(0)]],
  ].flatMap(([inSetUp, inTest]) =>
    [fork(1), forkAt('tx2')].map((first) =>
      structuredClone({
        ...programOf(),
        stages: [
          [create(), first, callTo('first', inSetUp, { gas: 8e6 })],
          [...inTest, callTo('first', [{ ...sload }])],
        ],
      }),
    ),
  ),
  'a cloned slot, which a roll does not take along as fetched': [
    {
      ...programOf(),
      stages: [
        [{ ...snapshot }],
        [
          { ...sload },
          fork(1),
          clone('test', 'remote'),
          roll,
          restore,
          callTo('remote', [{ ...sload }]),
        ],
      ],
    },
  ],
}
