-- The losses through pacile.certify: the examples, and the comparisons on the public sets.
local comparisons = require "tests.support.loss_comparisons"
local expect = require "tests.support.expect"
local public_sets = require "tests.support.public_sets"

local it_with_data = public_sets.spec(it, pending)

local function output_of(example)
  local lines = {}
  local environment = setmetatable({
    print = function(value)
      lines[#lines + 1] = tostring(value)
    end,
  }, { __index = _G })
  assert(loadfile("examples/" .. example .. ".lua", "t", environment))()
  return table.concat(lines, "\n")
end

describe("the example", function()
  it("of a hierarchy predicts a label with its parent", function()
    local output = output_of "hierarchy"
    expect.contains(output, "hierarchical Hamming loss")
    expect.contains(output, "Predicted: animal, bird")
  end)

  it("of rankings finds the same order under both losses", function()
    local output = output_of "ranking"
    expect.contains(output, "NDCG loss")
    expect.contains(output, "footrule loss")
    assert.equal(2, select(2, output:gsub("sorbet, salad, curry, soup", "")))
  end)

  it("of a custom loss predicts after loading", function()
    local output = output_of "custom_loss"
    expect.contains(output, "regret loss")
    expect.contains(output, "bring raincoat")
  end)
end)

describe("a model trained for its loss", function()
  for _, comparison in ipairs(comparisons) do
    it_with_data(("beats the Hamming model on %s under %s"):format(comparison.set, comparison.loss), function()
      local own, hamming = comparisons.run(public_sets.read(comparison.set), comparison.loss, 1)
      assert.is_true(own < hamming, own .. " against " .. hamming)
    end)
  end
end)
