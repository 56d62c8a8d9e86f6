local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local function read(name)
  local fields = {}
  assert(loadfile("rockspec/" .. name, "t", fields))()
  return fields
end

describe("the rockspecs", function()
  local version = pacile.info().version
  local release = ("pacile-%s-1.rockspec"):format(version)

  -- With a second rock's there, a bare `luarocks make` could not choose.
  it("are the checkout's and that of the version that the library gives", function()
    assert.equal(release .. "\npacile-scm-1.rockspec\n", (scratch.run("ls rockspec")))
  end)

  it("differ only in the version and its tag", function()
    local expected = read("pacile-scm-1.rockspec")
    expected.version, expected.source.tag = version .. "-1", "v" .. version
    assert.same(expected, read(release))
  end)
end)
