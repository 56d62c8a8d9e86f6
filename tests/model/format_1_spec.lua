-- Files of format 1, as the first release wrote them. Every later release must open them, whole.
local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local FOLDER = "tests/fixtures/format_1/"

local squared = pacile.loss.custom {
  candidates = { 1, 2, 3 },
  range = 4,
  loss = function(z, y)
    return (z - y) ^ 2
  end,
}

describe("a file of format 1", function()
  for name, expected in pairs(json.decode(scratch.read(FOLDER .. "expected.json"))) do
    it("opens with its scores, columns and certificate, also once saved again: " .. name, function()
      local options = { loss = name == "custom" and squared or nil }
      local loaded = assert(pacile.load(FOLDER .. name .. ".json", options))
      for _, model in ipairs { loaded, (assert(pacile.decode(loaded:encode(), options))) } do
        local rows = assert(pacile.data.read(FOLDER .. "rows.csv", { like = model })):select { 1, 7 }
        expect.close(expected.scores, model:scores(rows))
        assert.same(expected.output, model:predict_one { size = 1, colour = "red", weight = 0.5 })
        assert.equal(expected.bound, model.certificate and model.certificate.bound)
      end
    end)
  end

  it("opens as an accumulator", function()
    local rows = assert(pacile.data.read(FOLDER .. "rows.csv", { labels = -3, ignore = "kind" }))
    local sums = assert(pacile.accumulator.load(FOLDER .. "accumulator.json"))
    expect.close(pacile.learner.ridge { lambda = 1 }:fit(rows):scores(rows), sums:fit({ lambda = 1 }):scores(rows))
  end)
end)
