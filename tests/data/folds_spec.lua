local folds = require "pacile.data.folds"
local pacile = require "pacile"

local function drawn(rng, rows, values)
  local list = {}
  for row = 1, rows do
    list[row] = rng:integer(1, values)
  end
  return list
end

local function count_distinct(list)
  local seen, count = {}, 0
  for _, value in ipairs(list) do
    count, seen[value] = count + (seen[value] and 0 or 1), true
  end
  return count
end

describe("folds", function()
  local rng = pacile.rng(1)

  it("of rows differ in size by at most one, and take the share that is asked for", function()
    assert.same({ 3, 6, 9, 11, 13 }, folds.partition({ rows = 13 }, { count = 5 }, rng).ends)
    assert.same({ 10, 20, 30 }, folds.partition({ rows = 100 }, { count = 3, share = 0.1 }, rng).ends)
    assert.same({ 4, 8 }, folds.partition({ rows = 100 }, { count = 2, share = 0.2, most_rows = 20 }, rng).ends)
    assert.same({}, folds.partition({ rows = 1 }, { count = 5 }, rng).ends)
  end)

  it("of groups hold out every row once, and no group in part", function()
    for _ = 1, 200 do
      local rows, count = rng:integer(1, 40), rng:integer(2, 6)
      local groups, held = drawn(rng, rows, rng:integer(1, 12)), {}
      local list = folds.list(folds.partition({ rows = rows, groups = groups }, { count = count }, rng))
      assert.equal(count_distinct(groups) > 1 and math.min(count, count_distinct(groups)) or 0, #list)
      for _, fold in ipairs(list) do
        assert.is_true(#fold.test > 0 and #fold.train > 0 and #fold.test + #fold.train == rows)
        for _, row in ipairs(fold.test) do
          held[#held + 1] = row
          for _, other in ipairs(fold.train) do
            assert(groups[row] ~= groups[other])
          end
        end
      end
      assert.same(list[1] and { rows, rows } or { 0, 0 }, { #held, count_distinct(held) })
    end
  end)

  it("of time train on exactly the rows before each period, latest period first", function()
    for _ = 1, 200 do
      local rows, count = rng:integer(1, 40), rng:integer(1, 5)
      local time, left = drawn(rng, rows, rng:integer(1, 30)), rows
      local list = folds.list(folds.partition({ rows = rows, time = time }, { count = count }, rng))
      assert.equal(math.min(count, count_distinct(time) - 1), #list)
      for _, fold in ipairs(list) do
        assert.is_true(#fold.test > 0 and #fold.train > 0 and #fold.test + #fold.train == left)
        for _, row in ipairs(fold.test) do
          for _, earlier in ipairs(fold.train) do
            assert(time[earlier] < time[row])
          end
        end
        left = #fold.train
      end
    end
  end)
end)
