local compat = require "pacile.support.compat"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

describe("on any version of Lua", function()
  it("a resource is closed after a return, a yield or an error", function()
    local closed, failure = 0, {}
    local resource = { close = function() closed = closed + 1 end }
    assert.same({ 1, n = 2 }, table.pack(compat.closing(resource, function(_, ...) return ... end, 1, nil)))
    local resume = coroutine.wrap(compat.closing)
    assert.same({ resource, 1 }, { resume(resource, coroutine.yield), closed })
    assert.same({ "done", 2 }, { resume("done"), closed })
    assert.equal(failure, select(2, pcall(compat.closing, resource, function() error(failure) end)))
    assert.equal(3, closed)
  end)

  it("surrogates are not UTF-8", function()
    assert.same({ true, false }, { compat.is_utf8("\u{D7FF}é"), compat.is_utf8("a\237\160\128") })
  end)

  -- Against the default build, wherever that has been made.
  if _VERSION ~= "Lua 5.4" and scratch.run("command -v lua5.4 && ls build/release/pacile/core.so"):find("core.so") then
    it("a model has the bytes that it has on 5.4, and loads from there", function()
      local FIT = [[local pacile, generate = require "pacile", require "tests.support.generate"
        return pacile.certify(generate.labelled(150, 4, 3)):encode()]]
      local theirs = scratch.run("LUA_PATH_5_4='lua/?.lua;lua/?/init.lua;;' LUA_CPATH_5_4='build/release/?.so;;' "
        .. "lua5.4 -e " .. scratch.quote(("io.write(load(%q)())"):format(FIT)))
      assert.equal(theirs, load(FIT)())
      assert.equal(theirs, assert(pacile.decode(theirs)):encode())
    end)
  end
end)
