local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local accumulator = pacile.accumulator

-- Three shards of uneven size, each fed in two batches and sent through its saved form.
local function merged(data, loss)
  local whole = accumulator.new { loss = loss }
  for _, cuts in ipairs { { 1, 1, 7 }, { 8, 50, 60 }, { 61, 100, data:size() } } do
    local shard = accumulator.new { loss = loss }
    shard:add(data:select(generate.range(cuts[1], cuts[2]))):add(data:select(generate.range(cuts[2] + 1, cuts[3])))
    whole:merge(assert(accumulator.decode(shard:encode())))
  end
  return whole
end

local function variant(change)
  local data = generate.labelled(150, 4, 3)
  for row = 1, 150 do
    change(data.x, row)
  end
  return data
end

local function move_far(x, row)
  x:set(row, 2, x:get(row, 2) + 1e8)
end

local function lose_cells(x, row)
  if row > 55 and row % 7 == 0 or row < 9 then
    x:set(row, row < 9 and 1 or row % 3 + 1, pacile.data.missing)
  end
end

describe("an accumulator", function()
  local plain = generate.labelled(150, 4, 3)
  local cases = {
    plain = plain,
    sparse = pacile.data.new { x = generate.thinned(150, 4, 0.3):to_sparse(), y = plain.y },
    ["a mean of 1e8 spreads"] = variant(move_far),
    ["missing cells"] = variant(lose_cells),
  }
  for name, data in pairs(cases) do
    it("merges shards into the model of a single fit: " .. name, function()
      local whole = merged(data)
      assert.equal(150, whole.rows)
      local single, pieced = pacile.learner.ridge { lambda = 0.01 }:fit(data), whole:fit { lambda = 0.01 }
      expect.close(single.weights, pieced.weights, 1e-9)
      expect.close(single.intercept, pieced.intercept, 1e-9)
      assert.equal(single:predict(data), pieced:predict(data))
      local steps = { pacile.features.standardize { center = true } }
      single, pieced = pacile.learner.ridge { lambda = 0.01, features = steps }:fit(data), whole:fit { lambda = 0.01,
        standardize = true }
      expect.close(single.weights, pieced.weights, 1e-9)
    end)
  end

  it("fits without an intercept, and with other losses", function()
    local loss = pacile.loss.f1 { labels = 3 }
    local single = pacile.learner.ridge { loss = loss, lambda = 0.1, intercept = false }:fit(plain)
    expect.close(single:scores(plain), merged(plain, loss):fit({ lambda = 0.1, intercept = false }):scores(plain))
  end)

  it("is fed by a file's batches, and saved", function()
    local folder = scratch.folder()
    local sums = accumulator.new()
    for batch in assert(pacile.data.batches(generate.arff(folder, "rows", plain), { rows = 40 })) do
      sums:add(batch)
    end
    assert(sums:save(folder:path("sums.json")))
    local model = assert(accumulator.load(folder:path("sums.json"))):fit { lambda = 1 }
    expect.close(pacile.learner.ridge { lambda = 1 }:fit(plain).weights, model.weights)
    assert.same({ "l1", "l2", "l3" }, model.label_names)
    expect.fails("not a pacile model", pacile.load(folder:path("sums.json")))
  end)

  it("refuses what does not belong, and loses nothing by it", function()
    local sums = accumulator.new():add(plain)
    local before = sums:encode()
    expect.raises("0 or 1", sums.add, sums, { x = { { 1, 2, 3, 4 } }, y = { { 0, 2, 1 } } })
    expect.raises("features", sums.add, sums, generate.labelled(5, 3, 3))
    expect.raises("too large", sums.add, sums, { x = plain.x * 1e200, y = plain.y })
    expect.raises("different columns", sums.merge, sums, accumulator.new():add(generate.labelled(5, 3, 3)))
    expect.raises("different losses", sums.merge, sums, merged(plain, pacile.loss.f1 { labels = 3 }))
    assert.equal(before, sums:encode())
    expect.raises("empty", sums.fit, accumulator.new(), { lambda = 1 })
    expect.raises("fixed before", accumulator.new, { loss = pacile.loss.zero_one { labels = 3, outputs = "seen" } })
  end)
end)
