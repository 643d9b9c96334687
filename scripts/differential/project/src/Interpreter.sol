// SPDX-License-Identifier: MIT
pragma solidity ^0.8.25;

interface Vm {
    function createFork(string calldata url, uint256 number) external returns (uint256);
    function envUint(string calldata name) external view returns (uint256);
    function envString(string calldata name) external view returns (string memory);
    function readFileBinary(string calldata path) external view returns (bytes memory);
    function setEnv(string calldata name, string calldata value) external;
    function toString(bytes calldata value) external pure returns (string memory);
    function toString(uint256 value) external pure returns (string memory);
    function writeLine(string calldata path, string calldata line) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

function batchFile(string memory name) view returns (string memory) {
    return string.concat(vm.envString("BATCH"), name);
}

function report(uint8 stage, bytes memory trace) {
    vm.writeLine(batchFile("traces"), string.concat(vm.envString("SEAT"), vm.toString(abi.encodePacked(stage, trace))));
}

/// Runs the scripts of encode.ts. It is the test contract, the handler and all that they create.
/// Its code ends with a script for the constructor, and that script's length.
contract Interpreter {
    uint8 constant SET_UP = 0;
    uint8 constant TEST = 1;
    uint8 constant FIRST_HANDLER_CALL = 2;
    /// Added to the number of handler calls so far, it names a check of the invariant.
    uint8 constant CHECK = 128;

    fallback() external payable {
        if (msg.data.length == 0) construct();
        else if (msg.sig == 0x11111111 || msg.sig == 0x22222222) end(run(msg.data[4:]));
        else if (msg.sig == Seat.setUp.selector) setUp();
        else if (msg.sig == Unit.test.selector) runStage(TEST, TEST);
        else if (msg.sig == Handler.step.selector) handle();
        else if (msg.sig == Campaign.invariant.selector) runStage(TEST, CHECK + callsSoFar());
        else declareTargets();
    }

    struct Ending {
        bytes trace;
        /// The instruction that ended the script, or 0.
        uint256 op;
        address heir;
        bytes lastOutput;
    }

    function construct() private {
        (bytes memory code, bytes memory script) = ownCode();
        Ending memory ending = run(script);
        if (ending.op == 0) ending.trace = abi.encodePacked(code, uint16(0));
        end(ending);
    }

    function setUp() private {
        vm.setEnv("CALLS", "0");
        // Should the runner crash, this line tells which program it was running.
        report(255, "");
        runStage(SET_UP, SET_UP);
    }

    /// The count is kept in the environment, which no revert or snapshot takes back.
    function handle() private {
        uint8 count = callsSoFar();
        vm.setEnv("CALLS", vm.toString(count + 1));
        runStage(FIRST_HANDLER_CALL + count, FIRST_HANDLER_CALL + count);
    }

    function callsSoFar() private view returns (uint8) {
        return uint8(vm.envUint("CALLS"));
    }

    function runStage(uint8 stage, uint8 label) private {
        bytes[] memory scripts = abi.decode(vm.readFileBinary(batchFile(vm.envString("SEAT"))), (bytes[]));
        // A campaign's last run is played again for its logs.
        if (callsSoFar() + FIRST_HANDLER_CALL > scripts.length) return;
        Ending memory ending = run(scripts[stage]);
        report(label, ending.trace);
        ending.trace = "stage";
        end(ending);
    }

    function declareTargets() private view {
        bytes memory answer;
        if (msg.sig == Campaign.targetSenders.selector) {
            answer = abi.encode(32, 1, 0xb0b);
        } else {
            require(msg.sig == Campaign.targetInterfaces.selector);
            // [(the first contract that setUp creates, ["Handler"])]
            answer = abi.encode(32, 1, 32, 0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f, 64, 1, 32, 7, bytes32("Handler"));
        }
        assembly {
            return(add(answer, 32), mload(answer))
        }
    }

    function ownCode() private pure returns (bytes memory code, bytes memory script) {
        uint256 size;
        uint256 length;
        assembly {
            codecopy(0, sub(codesize(), 2), 2)
            length := shr(240, mload(0))
            size := sub(codesize(), add(length, 2))
        }
        code = new bytes(size);
        script = new bytes(length);
        assembly {
            codecopy(add(code, 32), 0, size)
            codecopy(add(script, 32), size, length)
        }
    }

    function end(Ending memory ending) private {
        (uint256 op, address heir) = (ending.op, ending.heir);
        bytes memory output = op == 15 ? ending.lastOutput : ending.trace;
        assembly {
            switch op
            case 0 { return(add(output, 32), mload(output)) }
            case 17 { invalid() }
            case 18 { selfdestruct(heir) }
            default { revert(add(output, 32), mload(output)) }
        }
    }

    /// Each instruction adds its number, the gas that it took, a word and its output to the trace.
    function run(bytes memory script) private returns (Ending memory ending) {
        assembly {
            function field(at, offset, size) -> value {
                value := shr(sub(256, mul(size, 8)), mload(add(at, offset)))
            }

            function creation(at, out) -> made {
                codecopy(0, sub(codesize(), 2), 2)
                let size := sub(codesize(), add(shr(240, mload(0)), 2))
                let length := field(at, 28, 2)
                codecopy(out, 0, size)
                for { let done := 0 } lt(done, length) { done := add(done, 32) } {
                    mstore(add(add(out, size), done), mload(add(add(at, 30), done)))
                }
                mstore(add(add(out, size), length), shl(240, length))
                size := add(add(size, length), 2)
                switch field(at, 0, 1)
                case 5 { made := create(field(at, 23, 1), out, size) }
                default { made := create2(field(at, 23, 1), out, size, 0) }
            }

            function message(at) -> hasSucceeded {
                let to := field(at, 3, 20)
                let limit := field(at, 24, 4)
                let data := add(at, 30)
                let length := field(at, 28, 2)
                switch field(at, 0, 1)
                case 1 { hasSucceeded := call(limit, to, field(at, 23, 1), data, length, 0, 0) }
                case 2 { hasSucceeded := staticcall(limit, to, data, length, 0, 0) }
                case 3 { hasSucceeded := delegatecall(limit, to, data, length, 0, 0) }
                default { hasSucceeded := callcode(limit, to, field(at, 23, 1), data, length, 0, 0) }
            }

            function context(out) -> size {
                mstore(out, caller())
                mstore(add(out, 32), origin())
                mstore(add(out, 64), address())
                mstore(add(out, 96), selfbalance())
                mstore(add(out, 128), number())
                mstore(add(out, 160), timestamp())
                mstore(add(out, 192), basefee())
                mstore(add(out, 224), gasprice())
                mstore(add(out, 256), chainid())
                mstore(add(out, 288), coinbase())
                mstore(add(out, 320), prevrandao())
                mstore(add(out, 352), gaslimit())
                mstore(add(out, 384), blockhash(1))
                mstore(add(out, 416), blobhash(0))
                mstore(add(out, 448), blobbasefee())
                size := 480
            }

            function execute(at, out) -> word, size {
                let op := field(at, 0, 1)
                let subject := field(at, 3, 20)
                switch op
                case 7 { sstore(subject, field(at, 23, 1)) }
                case 8 { word := sload(subject) }
                case 9 { tstore(subject, field(at, 23, 1)) }
                case 10 { word := tload(subject) }
                case 11 { log2(add(at, 23), 1, 1, subject) }
                case 12 {
                    word := balance(subject)
                    mstore(out, extcodesize(subject))
                    mstore(add(out, 32), extcodehash(subject))
                    size := 64
                }
                case 13 { size := context(out) }
                case 14 { word := gas() }
                default {
                    switch lt(op, 5)
                    case 1 { word := message(at) }
                    default { word := creation(at, out) }
                    size := returndatasize()
                    returndatacopy(out, 0, size)
                }
            }

            let trace := mload(64)
            mstore(add(trace, 32), shl(224, 0xfeedc0de))
            let out := add(trace, 36)
            // Where the last call or creation left the length of its output, if it failed.
            let failure := 0
            for { let at := add(script, 32) } lt(at, add(add(script, 32), mload(script))) {
                at := add(add(at, 30), field(at, 28, 2))
            } {
                let op := field(at, 0, 1)
                if gt(op, 14) {
                    if and(eq(op, 15), iszero(failure)) { continue }
                    mstore(add(ending, 32), op)
                    mstore(add(ending, 64), field(at, 3, 20))
                    mstore(add(ending, 96), failure)
                    break
                }
                let before := gas()
                let word, size := execute(at, add(out, 74))
                mstore(out, or(shl(240, field(at, 1, 2)), shr(16, shl(192, sub(before, gas())))))
                mstore(add(out, 10), word)
                mstore(add(out, 42), size)
                if lt(op, 7) { failure := mul(iszero(word), add(out, 42)) }
                out := add(add(out, 74), size)
            }
            mstore(trace, sub(out, add(trace, 32)))
            mstore(ending, trace)
            mstore(64, and(add(out, 63), not(31)))
        }
    }
}

/// What `deployCode` deploys.
contract Witness {
    constructor() {
        assembly {
            sstore(0, origin())
            sstore(1, add(gasprice(), caller()))
        }
    }
}

/// forge copies the block values of a new fork from the process's first fork of that block, with
/// whatever any test has done to them. This test runs first, and leaves those forks as they are.
contract BeforeForks {
    function test() external {
        for (uint256 number = 1; number <= 3; number++) vm.createFork("node", number);
    }
}

/// Gives the runner the one function that it may call on the handler.
contract Handler {
    function step() external {}
}

/// A test contract for one program at a time. It has the ABI of a test, and the Interpreter's code.
abstract contract Seat {
    // In assembly, since hundreds of seats are compiled.
    constructor(bytes3 seat) {
        assembly {
            let cheats := 0x7109709ECfa91a80626fF3989D68f67F5b1DD12D
            // setEnv("SEAT", seat)
            mstore(0x80, 0x3d5923ee)
            mstore(0xa0, 0x40)
            mstore(0xc0, 0x80)
            mstore(0xe0, 4)
            mstore(0x100, "SEAT")
            mstore(0x120, 3)
            mstore(0x140, seat)
            pop(call(gas(), cheats, 0, 0x9c, 0xc4, 0, 0))
            // readFileBinary("code")
            mstore(0x80, 0x16ed7bc4)
            mstore(0x100, "code")
            if call(gas(), cheats, 0, 0x9c, 0xc4, 0, 0) {
                returndatacopy(0, 0, returndatasize())
                return(0x40, mload(0x20))
            }
        }
    }

    function setUp() external {}
}

abstract contract Unit is Seat {
    function test() external {}
}

abstract contract Campaign is Seat {
    function invariant() external {}
    function targetSenders() external view {}
    function targetInterfaces() external view {}
}
