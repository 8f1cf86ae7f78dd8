local support = require "spec.support"

local function stream(bytes)
  local folder <close> = support.folder()
  local result = support.run_file("examples/stream.lua", {args = {folder:write("in put", bytes)}})
  assert.equal(0, result.status, result.stderr)
  return result.stdout
end

describe("examples/stream.lua", function()
  it("encodes short and empty files", function()
    assert.same({"", "Zm9vYg==", "Zm9vYmE="}, {stream "", stream "foob", stream "fooba"})
  end)

  it("keeps the pieces of a long file in order", function()
    support.needs "speed"
    local bytes = ("foo"):rep(1500000) .. ("bar"):rep(1500000) .. ("\255\0\1"):rep(1500000) .. "f"
    local text = ("Zm9v"):rep(1500000) .. ("YmFy"):rep(1500000) .. ("/wAB"):rep(1500000) .. "Zg=="
    assert.is_true(text == stream(bytes))
  end)

  it("names a file that it cannot read", function()
    assert.matches("no/such", support.run_file("examples/stream.lua", {args = {"no/such"}}).stderr)
  end)
end)
