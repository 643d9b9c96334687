// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Box, Funded, Plain, Plain as Renamed, Unnamed} from "../src/Parts.sol";
import "../src/Parts.sol" as parts;
import {PlainMock} from "./Mock.t.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 balance) external;
    function expectRevert(bytes calldata data) external;
    function getNonce(address account) external view returns (uint64);
}

function freePlain() returns (Plain) {
    return new Plain();
}

library Maker {
    function plain() internal returns (Plain) {
        return new Plain();
    }
}

abstract contract Holder {
    Plain held;

    constructor(Plain plain) {
        held = plain;
    }
}

// Offsets count bytes, and “these” take more than one.
contract LinkingTest is Holder(new Plain()) {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    Plain initial = new Plain();

    function test_outsideFunctions() public view {
        require(held.creator() == address(this) && initial.creator() == address(this));
    }

    function test_otherNames() public {
        require(new Renamed().creator() == new parts.Plain().creator());
    }

    function test_nested() public {
        Box box = new Box("box", Box.Size(1, 2), new Plain());
        require(box.content().creator() == address(this));
    }

    function test_namedArguments() public {
        Box box = new Box({
            content_: initial,
            size: Box.Size(1, 2),
            label_: "abc"
        });
        require(bytes(box.label()).length == 3);
    }

    function test_unnamedParameters() public {
        require(address(new Unnamed(new bytes[](2).length, payable(0))).code.length > 0);
    }

    function test_valueAndSalt() public {
        require(address(new Funded{value: 3}()).balance == 3);
        require(address(new Box{salt: "salt", value: 4} ("", Box.Size(1, 2), initial)).balance == 4);
    }

    function test_creationCode() public {
        bytes32 hash = keccak256(abi.encodePacked(hex"ff", this, bytes32(0), keccak256(type(Plain).creationCode)));
        require(address(new Plain{salt: 0}()) == address(uint160(uint256(hash))));
    }

    function test_prank() public {
        vm.prank(address(0xa11ce));
        require(new Plain().creator() == address(0xa11ce));
        require(vm.getNonce(address(0xa11ce)) == 1);
        require(new Plain().creator() == address(this));
    }

    function test_expectRevert() public {
        vm.expectRevert(abi.encodeWithSelector(Box.TooWide.selector, 10));
        new Box("", Box.Size(10, 0), initial);
    }

    function test_expectRevertInVain() public {
        vm.expectRevert(abi.encodeWithSelector(Box.TooWide.selector, 9));
        new Box("", Box.Size(9, 0), initial);
    }

    function test_reverts() public {
        new Box("", Box.Size(11, 0), initial);
    }

    function test_try() public {
        try new Box("", Box.Size(10, 0), new Plain()) {
            revert("created");
        } catch (bytes memory data) {
            require(bytes4(data) == Box.TooWide.selector && new Plain().creator() == address(this));
        }
    }

    function test_tryReturns() public {
        try new Plain() returns (Plain plain) {
            require(plain.creator() == address(this));
        } catch {
            revert("not created");
        }
    }

    function test_library() public {
        require(Maker.plain().creator() == address(this));
    }

    function test_keepsNew() public {
        require(freePlain().creator() == new PlainMock().creator());
    }
}
