local scratch = require "tests.support.scratch"

describe("the C types", function()
  -- Lua checks a userdata by this name alone, so a twin would pass for the other type.
  it("each have a name of their own", function()
    local homes = {}
    for path in scratch.run("find src mpi -name '*.[ch]'"):gmatch("[^\n]+") do
      for name in scratch.read(path):gmatch('"(pacile%.[%w_.]+)"') do
        assert.is_nil(homes[name], name .. " is named again in " .. path)
        homes[name] = path
      end
    end
    assert.equal("src/binding/matrix.h", homes["pacile.matrix"])
  end)
end)
