local child = require "tests.support.child"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local tour = require "tests.support.tour"

describe("a save over an earlier file", function()
  local earlier = pacile.learner.ridge({}):fit(tour.labelled(5, 2))
  local LARGER = "local model = pacile.learner.ridge({ lambda = 1 }):fit(tour.labelled(5, 2000))\n"

  local function names_in(folder)
    return (scratch.run("ls -A " .. scratch.quote(folder.root)))
  end

  it("leaves it whole, and says why, when the disk fills", function()
    local folder = scratch.folder()
    local path = folder:write("model.json", earlier:encode())
    local output = child(LARGER .. ("print(model:save(%q))"):format(path), "trap '' XFSZ; ulimit -f 8")
    expect.contains(output, "nil\tcan't write " .. path)
    assert.equal(earlier:encode(), scratch.read(path))
    assert.equal("model.json\n", names_in(folder))
  end)

  it("leaves it whole when the process is killed at any step", function()
    local folder = scratch.folder()
    local path, outcomes = folder:path("model.json"), {}
    for _, step in ipairs { "write", "sync", "rename" } do
      for _, event in ipairs { "call", "return" } do
        scratch.write(path, earlier:encode())
        local output = child(LARGER .. ([[
          debug.sethook(function(event)
            local callee = debug.getinfo(2, "nS")
            if event == %q and callee.name == %q and callee.what == "C" then
              signal("KILL"):close()
            end
          end, "cr")
          print(model:save(%q))]]):format(event, step, path))
        assert.equal("", output)
        outcomes[#outcomes + 1] = #assert(pacile.load(path)).feature_names
      end
    end
    assert.same({ 2, 2, 2, 2, 2, 2000 }, outcomes)
  end)

  it("leaves no temporary file when it is interrupted", function()
    local folder = scratch.folder()
    local path = folder:write("model.json", earlier:encode())
    debug.sethook(function()
      assert(debug.getinfo(2, "n").name ~= "sync", "interrupted!")
    end, "c")
    local saved = pcall(earlier.save, earlier, path)
    debug.sethook()
    assert.is_false(saved)
    assert.equal("model.json\n", names_in(folder))
  end)
end)
