local exported = require "tests.support.exported"
local loss_cases = require "tests.support.loss_cases"
local pacile = require "pacile"
local protocol = require "pacile.loss.protocol"

-- Few different values make many ties. A tenth is not exact, so some are ties only once they are settled.
local function tied_rows(count, width, rng)
  local rows = {}
  for index = 1, count do
    rows[index] = {}
    for column = 1, width do
      local level = math.floor(rng:uniform() * 4) - 1
      rows[index][column] = ({ level, level * 0.1 + 0.2, rng:normal(), level > 1 and 1 or 0 })[index % 4 + 1]
        * (index % 8 == 1 and 1 + 1e-14 * rng:normal() or 1)
    end
  end
  return rows
end

-- A model whose scores are its rows.
local function passing_scores(loss, answers)
  local data = { x = pacile.rng(1):normal(#answers, 1), y = answers }
  local width = pacile.learner.ridge({ loss = loss, lambda = 1 }):fit(data).loss.dimension
  data.x = pacile.rng(1):normal(#answers, width)
  local model = pacile.learner.ridge({ loss = loss, lambda = 1, features = {} }):fit(data)
  return model:with { weights = pacile.matrix.identity(width), intercept = pacile.matrix.zeros(1, width) }, width
end

describe("an exported decoder", function()
  local larger = {
    { name = "permutation of 7", loss = pacile.loss.permutation { items = 7 },
      answers = { { 1, 2, 3, 4, 5, 6, 7 }, { 7, 6, 5, 4, 3, 2, 1 } } },
    { name = "two quantities", loss = pacile.loss.absolute { cap = 3 }, answers = { { 0.5, 2 }, { 1, 3 } } },
  }
  for _, case in ipairs(table.move(loss_cases, 1, #loss_cases, #larger + 1, larger)) do
    if protocol.of(case.loss).settings then
      it("of " .. case.name .. " breaks ties as the library does", function()
        local model, width = passing_scores(case.loss, case.answers)
        exported.check(model, tied_rows(120, width, pacile.rng(2)))
      end)
    end
  end

  it("of f1 takes scores that leave out the larger sets", function()
    local rng, y = pacile.rng(3), pacile.matrix.zeros(90, 70)
    local x = rng:normal(90, 3)
    for row = 1, 90 do
      y:set(row, x:get(row, 1) > 0 and 1 or 70, 1):set(row, 1 + row % 70, 1)
    end
    local coordinates = require("pacile.model.head").compact_coordinates(protocol.of(pacile.loss.f1 { labels = 70 }), y)
    local models = require "pacile.model"
    local parts = models.parts(pacile.learner.ridge({ lambda = 1 }):fit { x = x, y = y })
    parts.loss, parts.loss_record = pacile.loss.f1 { labels = 70 }, { name = "f1", settings = { labels = 70 } }
    parts.head = { weights = rng:normal(71, 3) * 0.1, basis = coordinates.basis, offset = coordinates.offset }
    exported.check(models.new(parts), x:to_table())
  end)
end)
