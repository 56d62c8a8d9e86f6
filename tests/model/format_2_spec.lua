-- Files of format 2, as the release that brought it wrote them. Every later release must open them, whole.
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local FOLDER = "tests/fixtures/format_2/"

describe("a file of format 2", function()
  for name, expected in pairs(json.decode(scratch.read(FOLDER .. "expected.json"))) do
    it("opens with its answers and certificate, also once saved again: " .. name, function()
      local loaded = assert(pacile.load(FOLDER .. name .. ".json"))
      for _, model in ipairs { loaded, (assert(pacile.decode(loaded:encode()))) } do
        for index, row in ipairs(expected.rows) do
          expect.same_output(expected.answers[index][1], (model:answer(row)))
        end
        assert.equal(expected.bound, model.certificate and model.certificate.bound)
      end
    end)
  end

  it("opens as an accumulator", function()
    local rows, sums = generate.labelled(30, 2, 2), assert(pacile.accumulator.load(FOLDER .. "accumulator.json"))
    expect.close(pacile.learner.ridge { lambda = 1 }:fit(rows):scores(rows), sums:fit({ lambda = 1 }):scores(rows))
  end)
end)
