local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"

local matrix = core.matrix

-- How often a hook gets in while a C function runs, and its result.
local function count_polls(action, ...)
  local polls = 0
  debug.sethook(function()
    polls = polls + (debug.getinfo(3, "f").func == action and 1 or 0)
  end, "c")
  local result = action(...)
  debug.sethook()
  return polls, result
end

describe("long work in C lets hooks in, and is still right:", function()
  it("the factorisation behind the choice of lambda", function()
    for _, size in ipairs { 1, 2, 128, 159, 160, 161, 333 } do
      local x = pacile.rng(size):normal(size, size)
      local symmetric = x + x:transpose()
      local rotation = symmetric:copy()
      local polls, bands = count_polls(core.linear.tridiagonalize, rotation)
      local middle = matrix.zeros(size, size)
      for k = 1, size do
        middle:set(k, k, bands:get(1, k))
        if k < size then
          middle:set(k, k + 1, bands:get(2, k)):set(k + 1, k, bands:get(2, k))
        end
      end
      expect.close(0, (rotation:transpose() * middle * rotation - symmetric):norm())
      expect.close(0, (rotation:transpose() * rotation - matrix.identity(size)):norm())
      assert.is_true(polls > (size - 160) // 16)
    end
  end)

  it("a large product", function()
    -- The second factor is wide but nearly empty, so this is cut into blocks without taking long.
    local rng, rows, width = pacile.rng(1), {}, 2600
    for row = 1, 2000 do
      rows[row] = { [rng:integer(1, width)] = row }
    end
    local a, b, probe = rng:normal(2000, 2000), matrix.sparse(rows, width), rng:normal(width, 1)
    for how, case in pairs { neither = { a, b }, a = { a:transpose(), b }, b = { a, b:transpose() } } do
      local polls, product = count_polls(matrix.product, case[1], case[2], how)
      assert.is_true(polls > 1)
      expect.close(a * (b * probe), product * probe, 1e-7)
    end
  end)
end)
