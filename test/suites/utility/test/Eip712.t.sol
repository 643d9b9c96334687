// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Base} from "../src/Base.sol";

contract Eip712Test is Base {
    struct Person {
        string name;
        address wallet;
    }

    struct Mail {
        Person from;
        Person to;
        string contents;
    }

    struct Lists {
        Person[] people;
        int8[2] pair;
        bytes data;
    }

    string constant PERSON = "Person(string name,address wallet)";
    string constant MAIL = "Mail(Person from,Person to,string contents)Person(string name,address wallet)";
    string constant BINDINGS = "fixtures/Bindings.sol";

    Mail mail = Mail(Person("Ada", address(1)), Person("Bo", address(2)), "Hello");

    function hashOf(Person memory person) private pure returns (bytes32) {
        return keccak256(abi.encode(keccak256(bytes(PERSON)), keccak256(bytes(person.name)), person.wallet));
    }

    function mailHash() private view returns (bytes32) {
        return keccak256(abi.encode(keccak256(bytes(MAIL)), hashOf(mail.from), hashOf(mail.to), keccak256("Hello")));
    }

    function test_hashType() public pure {
        assertEq(
            vm.eip712HashType("Person(string name, address wallet) Mail(Person from, Person to, string contents)"),
            keccak256(bytes(MAIL))
        );
        assertEq(vm.eip712HashType("A(C c,B[2][] b)C(B b)B()"), keccak256("A(C c,B[2][] b)B()C(B b)"));
        assertEq(vm.eip712HashType("Person"), keccak256(bytes(PERSON)));
        assertEq(vm.eip712HashType(BINDINGS, "Mail"), keccak256(bytes(MAIL)));
    }

    function refusesType(string memory definition, string memory message) private {
        refuses(
            abi.encodeWithSignature("eip712HashType(string)", definition), string.concat("vm.eip712HashType: ", message)
        );
    }

    function test_hashTypeRefusals() public {
        refusesType("A(B b)", "missing type in type resolution: B");
        refusesType("A(A[] a)", "missing type in type resolution: primary component");
        refusesType("A(bool a)B(bool b)", "missing type in type resolution: primary component: A, B");
        refusesType("A(B b)B(B[] b)", "circular dependency: A");
        refusesType("Mail", "'Mail' not found in 'utils/JsonBindings.sol'.\nAvailable bindings:\n - Person\n");
        refuses(
            abi.encodeWithSignature("eip712HashType(string,string)", "src/Base.sol", "A"),
            "vm.eip712HashType: the path src/Base.sol is not allowed to be accessed for read operations"
        );
    }

    function test_missingBindings() public {
        vm._expectCheatcodeRevert(bytes("vm.eip712HashType: failed to read from"));
        vm.eip712HashType("fixtures/Missing.sol", "A");
    }

    function test_hashStruct() public view {
        assertEq(vm.eip712HashStruct(MAIL, abi.encode(mail)), mailHash());
        assertEq(vm.eip712HashStruct(BINDINGS, "Mail", abi.encode(mail)), mailHash());
        assertEq(vm.eip712HashStruct("Person", abi.encode(mail.to)), hashOf(mail.to));
    }

    function test_hashStructTakesWholeWords() public pure {
        string memory definition = "A(uint8 a,int8[1] b,bytes1 c,bool d)";
        assertEq(
            vm.eip712HashStruct(definition, abi.encode(300, 200, 5, 2)),
            keccak256(abi.encode(keccak256(bytes(definition)), 300, keccak256(abi.encode(200)), 5, true))
        );
    }

    function test_looseDefinitions() public {
        assertEq(vm.eip712HashType(" A ( uint8  a,\nbool b,) "), keccak256("A(uint8 a,bool b)"));
        assertEq(vm.eip712HashType("L.A(uint8 a)"), keccak256("L.A(uint8 a)"));
        string memory dotted = "A(L.B b)L.B(uint8 a)";
        assertEq(vm.eip712HashStruct(dotted, abi.encode(3)), keccak256(abi.encode(keccak256(bytes(dotted)), 3)));
        string[3] memory faulty = ["A(uint8 a )", "A(uint8\ta)", "A( )"];
        for (uint256 i; i < faulty.length; i++) {
            vm._expectCheatcodeRevert(bytes("vm.eip712HashType: "));
            vm.eip712HashType(faulty[i]);
        }
    }

    function test_hashStructWithLists() public view {
        Lists memory lists = Lists(new Person[](1), [int8(-1), 2], hex"0102");
        lists.people[0] = mail.from;
        string memory definition = string.concat("Lists(Person[] people,int8[2] pair,bytes data)", PERSON);
        bytes memory words = abi.encode(
            keccak256(bytes(definition)),
            keccak256(abi.encode(hashOf(mail.from))),
            keccak256(abi.encode(-1, 2)),
            keccak256(hex"0102")
        );
        assertEq(vm.eip712HashStruct(definition, abi.encode(lists)), keccak256(words));
    }

    function test_hashTypedData() public view {
        bytes32 domain =
            keccak256(abi.encode(keccak256("EIP712Domain(string name,uint256 chainId)"), keccak256("Post"), 1));
        assertEq(
            vm.eip712HashTypedData(vm.readFile("fixtures/mail.json")),
            keccak256(abi.encodePacked(hex"1901", domain, mailHash()))
        );
    }

    function typedData(string memory kind, string memory value) private pure returns (string memory) {
        return string.concat(
            '{"primaryType":"M","types":{"M":[{"name":"a","type":"', kind, '"}]},"message":{"a":', value, "}}"
        );
    }

    function readsAs(string memory kind, string memory value, bytes32 word) private pure {
        bytes32 domain = keccak256(abi.encode(keccak256("EIP712Domain()")));
        bytes32 message = keccak256(abi.encode(keccak256(bytes(string.concat("M(", kind, " a)"))), word));
        assertEq(
            vm.eip712HashTypedData(typedData(kind, value)), keccak256(abi.encodePacked(hex"1901", domain, message))
        );
    }

    function test_typedDataValues() public {
        readsAs("uint256", "10000000000000000001", bytes32(uint256(10000000000000000001)));
        readsAs("int8", '"-0x1"', bytes32(type(uint256).max));
        readsAs("bool", '"true"', bytes32(uint256(1)));
        readsAs("bytes4", '"0x01"', hex"01");
        readsAs("bytes", "[1,2]", keccak256(hex"0102"));
        readsAs("uint8[]", '[1,"2"]', keccak256(abi.encode(1, 2)));
        refuses(
            abi.encodeCall(vm.eip712HashTypedData, typedData("uint8", "256")),
            'vm.eip712HashTypedData: type mismatch: expected type "uint8", got value with type "256"'
        );
    }
}
