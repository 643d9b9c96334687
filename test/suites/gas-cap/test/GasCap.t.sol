// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    function broadcastRawTransaction(bytes calldata) external;
    function executeTransaction(bytes calldata) external returns (bytes memory);
}

contract GasCapTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    bytes constant AT_THE_CAP =
        hex"f8638080840100000094bebebebebebebebebebebebebebebebebebebebe808082f4f6a0577fb46914e749bb0c354ee50ec6e9be9c0c71d871fbb6c8f750a3aab8494187a03c3c390e22f21ab70d766783024f16b77f2cd4e82c900d36266f158200abf444";
    bytes constant PAST_THE_CAP =
        hex"f8638080840100000194bebebebebebebebebebebebebebebebebebebebe808082f4f5a0f8c1f183bf8787a112c25d401e441899208bbb7304b85a25da266bdc1667203ba01e698c5d7564ea4919669747f33f3af46a73a424b30ca0a5ddc74a0ddcb384af";

    function test_broadcastAtTheCap() public {
        vm.broadcastRawTransaction(AT_THE_CAP);
    }

    function test_broadcastPastTheCap() public {
        vm.broadcastRawTransaction(PAST_THE_CAP);
    }

    function test_executePastTheCap() public {
        vm.executeTransaction(PAST_THE_CAP);
    }
}
