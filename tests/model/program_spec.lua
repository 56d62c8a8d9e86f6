-- A model's program against its steps applied one by one, and `answer` against `predict`.
local expect = require "tests.support.expect"
local exported = require "tests.support.exported"
local pacile = require "pacile"

local features, matrix = pacile.features, pacile.matrix

-- Rows with this share of cells that are not zero, and this many quantities for each.
local function quantities(width, share, outputs)
  local rng, rows, names = pacile.rng(width), {}, {}
  for row = 1, 30 do
    rows[row] = {}
    for column = 1, width do
      rows[row][column] = rng:uniform() < share and rng:normal() + column % 3 or 0
    end
  end
  for output = 1, outputs do
    names[output] = "q" .. output
  end
  local x = matrix.new(rows)
  return pacile.data.new { x = share < 1 and x:to_sparse() or x, y = rng:normal(30, outputs), quantity_names = names }
end

local STEPS = {
  none = {},
  scalings = { features.standardize { center = false }, features.normalize {}, features.bias {} },
  centring = { features.standardize { center = true } },
  ranks = { features.rank {} },
  ["a folded kernel"] = { features.nystrom { landmarks = 20 } },
  ["a kernel and a solve"] = {
    features.nystrom { landmarks = 20, kernel = pacile.kernel.polynomial {} }, features.bias {},
  },
  ["the user's step"] = {
    features.rank {}, features.custom { apply = function(x) return x * 2 end }, features.normalize {},
  },
}

describe("a program", function()
  for name, steps in pairs(STEPS) do
    it("with " .. name .. " gives its steps' scores, in the same bits however a row comes", function()
      for _, shape in ipairs { { 3, 1, 2 }, { 300, 1, 19 }, { 200, 0.3, 2 }, { 140, 0.3, 130 },
        { 1100, 0.02, 3 }, { 9000, 0.95, 2 } } do
        local data = quantities(table.unpack(shape))
        local model = pacile.learner.ridge { lambda = 1, features = steps }:fit(data)
        local scores = model:predict(data.x)
        expect.close(model:transform(data.x) * model.weights:transpose() + (matrix.zeros(30, 1) + 1) * model.intercept,
          scores, 1e-8)
        assert.equal(scores, model:predict(data.x:to_dense()))
        assert.equal(scores, model:predict(data.x:to_sparse()))
        for row = 1, 30, 7 do
          assert.same(scores:row(row), model:predict_one(data.x:row(row)))
          assert.same(scores:row(row), model:predict_one(data.x:select_rows { row }))
        end
      end
    end)
  end
end)

describe("model:answer", function()
  local function orders(cities)
    local rng, lines = pacile.rng(cities), { "amount,paid,city,cost,kind" }
    for row = 1, 3 * cities + 100 do
      local amount, city = rng:normal(), row % cities
      lines[row + 1] = ("%.3f,%d,c%d,%.3f,%s"):format(amount, row % 2, city, amount + city % 5,
        amount + city % 2 > 0.5 and "big" or "small")
    end
    return table.concat(lines, "\n")
  end

  local function garbage_of(model, row)
    model:answer(row)
    collectgarbage("stop")
    local before = collectgarbage("count")
    for _ = 1, 100 do
      model:answer(row)
    end
    local bytes = (collectgarbage("count") - before) * 1024 / 100
    collectgarbage("restart")
    return bytes
  end

  for _, cities in ipairs { 4, 200 } do
    it(("reads a row with one of %d cities as the file reader does, and leaves no garbage"):format(cities), function()
      local options = { quantity = "cost", ignore = "kind", groups = false, categorical = "city" }
      local model = pacile.learner.auto {}:fit(assert(pacile.data.parse(orders(cities), options)))
      for line, row in pairs {
        ["0.25,1,c3"] = { amount = 0.25, paid = true, city = "c3", other = 1 },
        ["-1.5,0,c0"] = { amount = "-1.5", paid = "0", city = "c0" },
        [",1,c2"] = { amount = 0 / 0, paid = 1, city = "c2" },
        ["2,,"] = { amount = 2 },
      } do
        local read = assert(pacile.data.parse("amount,paid,city,cost\n" .. line .. ",0", { like = model }))
        assert.equal(model:predict(read):get(1, 1), (model:answer(row)))
        assert.is_true(garbage_of(model, row) < 16)
      end
      local rows = { { amount = 1, city = "C3" }, { amount = "$2", city = "c3" }, { amount = 1, city = "new" } }
      assert.equal(model:answer { amount = 1, city = "c3" }, (model:answer(rows[1])))
      assert.equal(model:answer { amount = 2, city = "c3" }, (model:answer(rows[2])))
      exported.check(model, rows, { engines = { exported.engines[1] } })
    end)
  end

  it("gives a text the scores that it has in a batch, however long it is and however it is spelt", function()
    local rng, texts, y = pacile.rng(1), {}, {}
    for row = 1, 60 do
      local words = {}
      for place = 1, 8 do
        words[place] = ("caf\u{E9}%x"):format(rng:integer(1, 1 << 20))
      end
      texts[row], y[row] = table.concat(words, " "), { rng:normal() }
    end
    local model = pacile.learner.ridge { lambda = 1, features = { features.text {} } }
      :fit(pacile.data.new { texts = texts, y = y, quantity_names = { "q" } })
    local rows = { texts[1], "", texts[2]:gsub("\u{E9}", "e\u{301}"), table.concat(texts, " "), texts[3]:rep(200) }
    for index, expected in ipairs(model:predict(rows):column(1)) do
      assert.equal(expected, model:answer(rows[index]))
    end
    assert.is_true(garbage_of(model, texts[1]) < 16)
  end)

  local data = assert(pacile.data.parse(orders(4), { target = "kind", ignore = "cost", groups = false }))

  it("is of the model that it is given, wherever the method came from", function()
    local model = pacile.learner.ridge {}:fit(data)
    local opposite, row = model:with { weights = -model.weights, intercept = -model.intercept }, { amount = 3 }
    assert.equal("big", model:answer(row))
    assert.equal("small", model.answer(opposite, row))
  end)

  it("is not disturbed by a finalizer that asks about another row", function()
    local model = pacile.learner.ridge { lambda = 1 }:fit(quantities(3, 1, 2))
    local expected, calls = model:answer { 1, 2, 3 }, 0
    for _ = 1, 5000 do
      setmetatable({}, { __gc = function()
        calls = calls + #model:answer { -3, 0, 1 }
      end })
      assert.equal(expected[2], model:answer({ 1, 2, 3 })[2])
    end
    assert.is_true(calls > 0)
  end)
end)
