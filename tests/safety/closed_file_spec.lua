local core = require "pacile.core"
local expect = require "tests.support.expect"

describe("a file that a finalizer closes during a call", function()
  it("is refused by continues_with, where a number for the path lets the collector run", function()
    local file, is_calling
    local closing = {
      __gc = function()
        if is_calling and io.type(file) == "file" then
          file:close()
        end
      end,
    }
    for attempt = 1, 1000000 do
      file = assert(io.open("/dev/null"))
      setmetatable({}, closing)
      is_calling = true
      local succeeded, problem = pcall(core.file.continues_with, file, attempt + 0.5, 0)
      is_calling = false
      if io.type(file) ~= "file" then
        assert.is_false(succeeded)
        return expect.contains(problem, "the file is closed")
      end
      file:close()
    end
    error("the collector never ran during the call")
  end)
end)
