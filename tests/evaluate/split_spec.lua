local expect = require "tests.support.expect"
local pacile = require "pacile"

local split = pacile.split

-- The one feature is the row's number. Label j has a chance of 0.6^j.
local function generate(rows, labels)
  local rng, x, y, groups = pacile.rng(7), {}, {}, {}
  for row = 1, rows do
    x[row], y[row], groups[row] = { row }, {}, "group " .. rng:integer(1, rows // 6)
    for label = 1, labels do
      y[row][label] = rng:uniform() < 0.6 ^ label and 1 or 0
    end
  end
  return pacile.data.new { x = x, y = y }, groups
end

local function assert_partition(rows, ...)
  local count = 0
  local seen = {}
  for _, part in ipairs { ... } do
    assert.is_true(#part > 0)
    for _, row in ipairs(part) do
      assert.is_true(row >= 1 and row <= rows and not seen[row])
      seen[row], count = true, count + 1
    end
  end
  assert.equal(rows, count)
end

describe("pacile.split", function()
  local data, groups = generate(203, 8)

  for method, own in pairs { random = {}, stratified = {}, grouped = { groups = groups } } do
    local function with(settings)
      settings.groups = own.groups
      return settings
    end

    it(method .. " puts each row on one side", function()
      local train, test, rows = split[method](data, with { test_share = 0.3 })
      assert_partition(203, rows.train, rows.test)
      expect.close(rows.train, train.x:column(1), 0)
      expect.close(data.y:select_rows(rows.test), test.y, 0)
      assert.is_true(math.abs(test:size() - 61) <= (own.groups and 12 or 0))
    end)

    it(method .. "_folds tests each row once", function()
      local tests = {}
      for index, fold in ipairs(split[method .. "_folds"](data, with { k = 4 })) do
        assert_partition(203, fold.train, fold.test)
        assert.is_true(math.abs(#fold.test - 203 / 4) < (own.groups and 12 or 1))
        tests[index] = fold.test
      end
      assert.equal(4, #tests)
      assert_partition(203, table.unpack(tests))
    end)

    it(method .. " follows its seed", function()
      local function rows(seed)
        local settings = with { seed = seed }
        return { select(3, split[method](data, settings)), split[method .. "_folds"](data, settings) }
      end
      assert.same(rows(1), rows(nil))
      assert.same(rows(2), rows(2))
      assert.not_same(rows(1)[1], rows(2)[1])
      assert.not_same(rows(1)[2], rows(2)[2])
    end)

    it(method .. " leaves no side empty", function()
      for _, share in ipairs { 1e-9, 1 - 1e-9 } do
        local _, _, rows = split[method](data, with { test_share = share })
        assert_partition(203, rows.train, rows.test)
      end
    end)
  end

  it("holds out every row equally often", function()
    local small, held = data:select { 1, 2, 3, 4, 5, 6, 7, 8 }, {}
    for seed = 1, 2000 do
      for _, row in ipairs(select(3, split.random(small, { seed = seed })).test) do
        held[row] = (held[row] or 0) + 1
      end
    end
    for row = 1, 8 do
      assert.is_true(math.abs(held[row] - 500) < 4 * math.sqrt(2000 * 0.25 * 0.75))
    end
  end)

  it("keeps each group on one side", function()
    for _, fold in ipairs(split.grouped_folds(data, { groups = groups })) do
      local tested = {}
      for _, row in ipairs(fold.test) do
        tested[groups[row]] = true
      end
      for _, row in ipairs(fold.train) do
        assert.is_nil(tested[groups[row]])
      end
    end
  end)

  it("shares each label far more evenly than chance", function()
    local function imbalance(method)
      local total = 0
      for seed = 1, 10 do
        for _, fold in ipairs(method(data, { seed = seed })) do
          total = total + (data.y:select_rows(fold.test):column_sums() - data.y:column_sums() / 5):norm()
        end
      end
      return total
    end
    assert.is_true(imbalance(split.stratified_folds) < imbalance(split.random_folds) / 3)
  end)

  it("stratifies classes, and any answers that repeat", function()
    for _, answers in ipairs { { 1, 2, 3 }, { "a", "b", "c" }, { { 1, 2 }, { 2, 1 }, { 3, 3 } } } do
      local x, y = {}, {}
      for row = 1, 60 do
        local class = row <= 5 and 1 or row <= 20 and 2 or 3
        x[row], y[row] = { class }, answers[class]
      end
      for _, fold in ipairs(split.stratified_folds { x = x, y = y }) do
        local counts = { 0, 0, 0 }
        for _, row in ipairs(fold.test) do
          counts[x[row][1]] = counts[x[row][1]] + 1
        end
        assert.same({ 1, 3, 8 }, counts)
      end
    end
  end)

  it("names what it can't do", function()
    local tiny = data:select { 1, 2, 3 }
    expect.raises("5 folds need at least as many rows, not 3", split.random_folds, tiny)
    expect.raises("at least 2 rows", split.random, data:select { 1 })
    expect.raises("test_share must be", split.random, data, { test_share = 1 })
    expect.raises("has no setting", split.random, data, { groups = groups })
    expect.raises("203 entries for 3 rows", split.grouped, tiny, { groups = groups })
    expect.raises("at least as many groups, not 1", split.grouped, tiny, { groups = { 4, 4, 4.0 } })
    expect.raises("no two answers are equal", split.stratified, { x = tiny.x, y = { 0.1, 0.2, 0.3 } })
  end)
end)
