// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Mortal {
    uint256 public value;

    function set() external {
        value++;
    }

    function die() external {
        selfdestruct(payable(address(0xbeef)));
    }
}

contract Factory {
    function make() public returns (Mortal made) {
        made = new Mortal();
        made.set();
    }

    function makeAndKill() external returns (Mortal made) {
        made = make();
        made.die();
    }

    function sizeOf(address account) external returns (uint256) {
        return account.code.length;
    }

    function killAndRevert(Mortal mortal) external {
        mortal.die();
        revert();
    }
}

/// What is left of a destroyed contract depends on the hardfork and on `isolate`. Each test reverts
/// with what it saw, and the tables hold what forge saw.
abstract contract Remains {
    Factory factory = new Factory();
    Mortal old = factory.make();

    function report(uint256 size) private pure {
        revert(size == 0 ? "gone" : "there");
    }

    function test_seenByTheTest() public {
        old.die();
        report(address(old).code.length);
    }

    function test_seenByTheNextCall() public {
        old.die();
        report(factory.sizeOf(address(old)));
    }

    function test_seenByTheTestAfterAnotherCall() public {
        old.die();
        factory.make();
        report(address(old).code.length);
    }

    function test_seenByTheTestAfterTheNextCall() public {
        old.die();
        factory.sizeOf(address(old));
        report(address(old).code.length);
    }

    function test_seenByAStaticCall() public {
        old.die();
        (, bytes memory value) = address(old).staticcall(abi.encodeCall(old.value, ()));
        report(value.length);
    }

    function test_madeByAnEarlierCall() public {
        Mortal made = factory.make();
        made.die();
        report(factory.sizeOf(address(made)));
    }

    function test_madeByTheSameCall() public {
        report(factory.sizeOf(address(factory.makeAndKill())));
    }

    function test_madeByTheSameCallSeenByTheTest() public {
        report(address(factory.makeAndKill()).code.length);
    }

    function test_undoneByARevert() public {
        try factory.killAndRevert(old) {} catch {}
        report(factory.sizeOf(address(old)));
    }
}

/// forge-config: default.evm_version = "shanghai"
contract ShanghaiRemainsTest is Remains {}

/// forge-config: default.evm_version = "cancun"
contract CancunRemainsTest is Remains {}
