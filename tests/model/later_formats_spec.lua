-- Files of formats 2 and 3, as the releases that brought them wrote them. Every later release must open them, whole.
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local treebank = require "tests.support.treebank"

for format, watched in pairs { [2] = { "recall_of_a_class", 5 }, [3] = { "by_group", 51 } } do
  local folder = ("tests/fixtures/format_%d/"):format(format)

  describe("a file of format " .. format, function()
    for name, expected in pairs(json.decode(scratch.read(folder .. "expected.json"))) do
      it("opens with its answers and certificate, also once saved again: " .. name, function()
        local loaded = assert(pacile.load(folder .. name .. ".json"))
        for _, model in ipairs { loaded, (assert(pacile.decode(loaded:encode()))) } do
          for index, row in ipairs(expected.rows) do
            expect.same_output(expected.answers[index][1], (model:answer(row)))
          end
          assert.equal(expected.bound, model.certificate and model.certificate.bound)
        end
      end)
    end

    it("opens as a monitor's state", function()
      local model = assert(pacile.load(folder .. watched[1] .. ".json"))
      assert.equal(watched[2], assert(pacile.monitor(model, { state = scratch.read(folder .. "monitor.json") })).rows)
    end)
  end)
end

it("an accumulator of format 2 opens", function()
  local rows = generate.labelled(30, 2, 2)
  local sums = assert(pacile.accumulator.load("tests/fixtures/format_2/accumulator.json"))
  expect.close(pacile.learner.ridge { lambda = 1 }:fit(rows):scores(rows), sums:fit({ lambda = 1 }):scores(rows))
end)

it("a parser of format 3 has the loss that it had", function()
  local parser = assert(pacile.load("tests/fixtures/format_3/a_parser.json"))
  expect.close(0.03650793650793651, parser:risk(treebank.data(40, 2, 0.1)))
end)
