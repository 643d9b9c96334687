// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Every test fails: expected.tsv holds how forge words each reason.
contract ReasonsTest {
    struct Order {
        address owner;
        int256[] amounts;
        string note;
    }

    error Bare();
    error Rejected(Order order, bytes4 code, bytes data, uint256 amount, bool isFinal);

    function revertWith(bytes memory data) private pure {
        assembly {
            revert(add(data, 32), mload(data))
        }
    }

    function test_message() public pure {
        revert("two\nlines");
    }

    function test_emptyMessage() public pure {
        revert("");
    }

    function test_noData() public pure {
        revert();
    }

    function test_panic() public pure {
        revertWith(abi.encodeWithSignature("Panic(uint256)", 0x12));
    }

    function test_unknownPanic() public pure {
        revertWith(abi.encodeWithSignature("Panic(uint256)", 0x7));
    }

    function test_bareError() public pure {
        revert Bare();
    }

    function test_errorWithValues() public view {
        Order memory order = Order(address(this), new int256[](2), unicode"\"é\"\t'");
        order.amounts[1] = -123456789;
        revert Rejected(order, "code", hex"00", 1e18, true);
    }

    function test_truncatedError() public pure {
        revertWith(abi.encodePacked(Rejected.selector, hex"ff"));
    }

    function test_unknownError() public pure {
        revertWith(hex"deadbeef");
    }

    function test_unknownErrorWithText() public pure {
        revertWith(abi.encodePacked(hex"deadbeef", "text"));
    }

    function test_bareText() public pure {
        revertWith("plain");
    }

    function test_encodedText() public pure {
        revertWith(abi.encode("encoded"));
    }

    function test_shortData() public pure {
        revertWith(hex"ff");
    }
}
