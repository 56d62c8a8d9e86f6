-- Programs written against these names must keep working. `make public-names` writes the list anew;
-- its change may only add.
local scratch = require "tests.support.scratch"

local function lines_of(text)
  local lines = {}
  for line in text:gmatch("[^\n]+") do
    lines[#lines + 1] = line
  end
  return lines
end

describe("the public names", function()
  it("are exactly those listed in tests/fixtures/public_names.txt", function()
    assert.same(lines_of(scratch.read("tests/fixtures/public_names.txt")),
      lines_of(require "tests.support.public_names"))
  end)
end)
