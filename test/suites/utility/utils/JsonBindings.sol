// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library JsonBindings {
    string constant schema_Person = "Person(string name,address wallet)";
}
