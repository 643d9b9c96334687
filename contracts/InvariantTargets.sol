// SPDX-License-Identifier: MIT
pragma solidity >=0.8.13 <0.9.0;

/// Chooses what an invariant campaign calls. The runner reads the public lists after `setUp`.
abstract contract InvariantTargets {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    struct FuzzArtifactSelector {
        string artifact;
        bytes4[] selectors;
    }

    struct FuzzInterface {
        address addr;
        string[] artifacts;
    }

    address[] private _targetContracts;
    address[] private _excludeContracts;
    address[] private _targetSenders;
    address[] private _excludeSenders;
    FuzzSelector[] private _targetSelectors;
    FuzzSelector[] private _excludeSelectors;
    string[] private _targetArtifacts;
    string[] private _excludeArtifacts;
    FuzzArtifactSelector[] private _targetArtifactSelectors;
    FuzzInterface[] private _targetInterfaces;

    /// Adds a contract to those that are called.
    function targetContract(address account) internal {
        _targetContracts.push(account);
    }

    /// Keeps a contract from being called.
    function excludeContract(address account) internal {
        _excludeContracts.push(account);
    }

    /// Adds an account to those that calls come from.
    function targetSender(address account) internal {
        _targetSenders.push(account);
    }

    /// Keeps calls from coming from an account.
    function excludeSender(address account) internal {
        _excludeSenders.push(account);
    }

    /// Calls only these functions of a contract.
    function targetSelector(FuzzSelector memory selection) internal {
        _targetSelectors.push(selection);
    }

    /// Keeps these functions of a contract from being called.
    function excludeSelector(FuzzSelector memory selection) internal {
        _excludeSelectors.push(selection);
    }

    /// Adds every deployment of a named contract to those that are called.
    function targetArtifact(string memory artifact) internal {
        _targetArtifacts.push(artifact);
    }

    /// Keeps every deployment of a named contract from being called.
    function excludeArtifact(string memory artifact) internal {
        _excludeArtifacts.push(artifact);
    }

    /// Calls only these functions on every deployment of a named contract.
    function targetArtifactSelector(FuzzArtifactSelector memory selection) internal {
        _targetArtifactSelectors.push(selection);
    }

    /// Calls an address, such as a proxy, with the functions of the named contracts.
    function targetInterface(FuzzInterface memory selection) internal {
        _targetInterfaces.push(selection);
    }

    function targetContracts() public view returns (address[] memory) {
        return _targetContracts;
    }

    function excludeContracts() public view returns (address[] memory) {
        return _excludeContracts;
    }

    function targetSenders() public view returns (address[] memory) {
        return _targetSenders;
    }

    function excludeSenders() public view returns (address[] memory) {
        return _excludeSenders;
    }

    function targetSelectors() public view returns (FuzzSelector[] memory) {
        return _targetSelectors;
    }

    function excludeSelectors() public view returns (FuzzSelector[] memory) {
        return _excludeSelectors;
    }

    function targetArtifacts() public view returns (string[] memory) {
        return _targetArtifacts;
    }

    function excludeArtifacts() public view returns (string[] memory) {
        return _excludeArtifacts;
    }

    function targetArtifactSelectors() public view returns (FuzzArtifactSelector[] memory) {
        return _targetArtifactSelectors;
    }

    function targetInterfaces() public view returns (FuzzInterface[] memory) {
        return _targetInterfaces;
    }
}
