-- The fast paths for one row by name or in a matrix, against the same rows read from a file and predicted as a batch.
local expect = require "tests.support.expect"
local pacile = require "pacile"

local SKIES, WINDS = { "clear", "dull", "wet" }, { "calm", "gusty" }

-- A declared category that is absent is missing in x. One that was inferred is all zeros.
local CSV, ARFF = "id,heat,sky,wind,walk", [[
@relation weather
@attribute id numeric
@attribute heat numeric
@attribute sky {clear,dull,wet}
@attribute wind {calm,gusty}
@attribute walk {0,1}
@data]]

-- Rows by name with absent cells, and their file.
local function weather(header, count, seed)
  local rng, rows, lines = pacile.rng(seed), {}, { header }
  local function mostly(value)
    return rng:uniform() < 0.85 and value or nil
  end
  for index = 1, count do
    local row = { id = mostly(index), heat = mostly(rng:integer(-40, 40) / 4), sky = mostly(SKIES[rng:integer(1, 3)]),
      wind = mostly(WINDS[rng:integer(1, 2)]) }
    local liking = (row.heat or 9) / 5 + (row.sky == "wet" and -2 or row.sky and 0 or 2) + (row.wind and 0 or -1)
    rows[index] = row
    lines[index + 1] = ("%s,%s,%s,%s,%d"):format(row.id or "?", row.heat or "?", row.sky or "?", row.wind or "?",
      liking + rng:normal() > 0 and 1 or 0)
  end
  return rows, table.concat(lines, "\n")
end

local CASES = {
  ["trees on classes"] = { pacile.learner.trees { rounds = 20 }, { target = "walk" } },
  ["trees on declared categories"] = { pacile.learner.trees { rounds = 20 }, { target = "walk" }, ARFF },
  ["trees on a quantity"] = { pacile.learner.trees { rounds = 20 }, { quantity = "walk" } },
  ["ridge on labels"] = { pacile.learner.ridge {}, { labels = { "walk" } } },
}

for name, case in pairs(CASES) do
  describe("one row by name, for " .. name, function()
    case[2].ignore = "id"
    local model = case[1]:fit(assert(pacile.data.parse(select(2, weather(case[3] or CSV, 400, 1)), case[2])))

    it("gives what the row's file gives", function()
      local rows, text = weather(case[3] or CSV, 300, 2)
      local outputs = model:predict(assert(pacile.data.parse(text, { like = model })))
      for index, row in ipairs(rows) do
        local output = model:predict_one(row)
        assert.equal(outputs:get(index, 1), type(output) == "table" and output[1] or output)
      end
    end)

    it("gives the same for the row in a matrix, dense or sparse", function()
      local x = assert(pacile.data.parse(select(2, weather(case[3] or CSV, 300, 3)), { like = model })).x
      local outputs = model:predict(x)
      for index = 1, x:shape() do
        local row = x:select_rows { index }
        local output = model:predict_one(row:to_dense())
        assert.equal(outputs:get(index, 1), type(output) == "table" and output[1] or output)
        assert.same(output, model:predict_one(row:to_sparse()))
        assert.same(model:answer(x:row(index)), model:answer(row))
      end
    end)

    it("refuses a matrix of another shape, or with an infinite cell", function()
      local width = #model.feature_names
      expect.raises("must have one row, not 2", model.predict_one, model, pacile.matrix.zeros(2, width))
      expect.raises("must have one row, not 0", model.predict_one, model, pacile.matrix.zeros(0, width))
      expect.raises("the model takes " .. width, model.predict_one, model, pacile.matrix.zeros(1, width - 1))
      expect.raises("finite", model.predict_one, model, (pacile.matrix.zeros(1, width) + 1e308) * 10)
    end)

    it("reads other spellings, and reports what is wrong", function()
      assert.same({ model:answer { heat = 1, sky = "wet" } }, { model:answer { heat = true, sky = " wet " } })
      assert.equal('"foggy" is a new category of "sky"', select(2, model:answer { heat = 1, sky = "foggy" }))
      assert.equal(1, select("#", model:predict_one { heat = 1, sky = "foggy" }))
      expect.raises('columns, such as "heat"', model.answer, model, { haet = 1 })
      expect.raises("must be a number", model.answer, model, { heat = "warm" })
      expect.raises("must be a category's name", model.answer, model, { sky = { "wet" } })
      assert.has_error(function()
        model:answer { heat = math.huge }
      end)
    end)
  end)
end
