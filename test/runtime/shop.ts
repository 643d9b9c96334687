// A project whose two `require`s are the same code, which the optimizer merges. Only optimised code
// fits its size limit.

export const SHOP = {
  'foundry.toml': '[profile.default]\noptimizer = true\nvia_ir = true\ncode_size_limit = 900\n',
  'src/Shop.sol': `contract Till {
  uint256 public total;
  error Full(uint256 total);
  event Paid(uint256 amount);
  function pay(uint256 amount) external {
    total += amount;
    check(total);
    emit Paid(amount);
  }
  function check(uint256 sum) internal pure {
    if (sum > 10) revert Full(sum);
  }
}
contract Shop {
  Till public immutable till = new Till();
  constructor(uint256 rent) {
    require(rent < 100, "dear");
  }
  function buy(uint256 amount) external {
    till.pay(amount);
  }
  function quote(uint256 amount) external view returns (uint256) {
    require(amount != 0, "no");
    require(amount != till.total(), "no");
    return amount * 2;
  }
  function close() external {
    revert();
  }
}`,
}
