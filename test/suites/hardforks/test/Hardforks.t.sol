// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

interface Vm {
    function etch(address target, bytes calldata code) external;
    function deal(address account, uint256 balance) external;
    function store(address target, bytes32 slot, bytes32 value) external;
    function prank(address sender) external;
    function expectRevert() external;
}

contract Slots {
    uint256 public first = 1;
    uint256 public second;

    function write(uint256 a, uint256 b) external {
        first = a;
        second = b;
    }
}

/// Each test's gas and verdict depend on the hardfork. expected.tsv holds forge's.
abstract contract Rules {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address constant RAW = address(0xc0de);
    address constant DOOMED = address(0xdead);
    Slots slots;

    function setUp() public {
        slots = new Slots();
        vm.etch(DOOMED, hex"61beefff");
        vm.deal(DOOMED, 1);
    }

    function run(bytes memory code) private returns (bool ok) {
        vm.etch(RAW, code);
        (ok,) = RAW.call{gas: 100_000}("");
    }

    function test_clearsAndRestoresSlots() public {
        slots.write(0, 5);
        slots.write(0, 0);
        slots.write(1, 0);
        slots.write(0, 6);
        require(slots.second() == 6);
    }

    function test_writesAfterCheatcodes() public {
        vm.store(address(slots), 0, bytes32(uint256(9)));
        vm.prank(DOOMED);
        slots.write(0, 0);
        require(slots.first() == 0);
    }

    function test_readsAccounts() public view {
        require(DOOMED.balance == 1 && DOOMED.balance == 1 && DOOMED.code.length == 4);
    }

    function test_paysNewAccount() public {
        payable(address(0xf00d)).transfer(1);
        require(address(0xf00d).balance == 1);
    }

    /// The writes make room under the cap for a second refund, which must not come.
    function test_selfDestructsTwice() public {
        for (uint256 round; round < 2; round++) {
            (bool ok,) = DOOMED.call("");
            require(ok);
            new Slots().write(2, 3);
        }
        require(address(0xbeef).balance == 1);
    }

    function test_precompiles() public view {
        (, bytes memory power) = address(5).staticcall(abi.encode(32, 32, 32, 3, 2 ** 200, 7));
        (, bytes memory sum) = address(6).staticcall(abi.encode(1, 2, 1, 2));
        require(abi.decode(power, (uint256)) == 4 && sum.length == 64);
    }

    function test_expectedHaltInStaticCall() public {
        vm.etch(RAW, hex"600080808060018080f1");
        vm.expectRevert();
        (bool ok,) = RAW.staticcall{gas: 100_000}("");
        require(ok);
    }

    function test_hasSelfBalance() public {
        require(run(hex"47"), "no SELFBALANCE");
    }

    function test_hasBaseFee() public {
        require(run(hex"48"), "no BASEFEE");
    }

    function test_deploysCodeStartingWithEf() public {
        bytes memory init = hex"60ef60005360016000f3";
        address created;
        assembly {
            created := create(0, add(init, 32), mload(init))
        }
        require(created != address(0), "refused");
    }
}

contract ByzantiumTest is Rules {}

/// forge-config: default.evm_version = "petersburg"
contract PetersburgTest is Rules {}

/// forge-config: default.evm_version = "istanbul"
contract IstanbulTest is Rules {}

/// forge-config: default.evm_version = "berlin"
contract BerlinTest is Rules {}

/// forge-config: default.evm_version = "london"
contract LondonTest is Rules {}

/// forge-config: default.evm_version = "osaka"
contract OsakaTest is Rules {}
