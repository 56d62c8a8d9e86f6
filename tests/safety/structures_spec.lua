-- The C under LambdaMART and the parser, called as no learner calls it.
local core = require "pacile.core"
local expect = require "tests.support.expect"

local column = core.matrix.column

describe("LambdaMART's objective", function()
  local compute, scores, gains = core.lambdas.compute, column { 0, 1, 5 }, column { 1, 0, 1 }

  it("pulls a wrong pair apart, and changes none of its arguments", function()
    local ndcg, means, targets = compute(scores, gains, column { 2, 1 }, 10, 0.125)
    local wrong = 1 / (1 + math.exp(-1))
    local total = 2 * wrong * (1 - 1 / math.log(3, 2)) / 1.01
    local pull = 0.125 * math.log(1 + total, 2) / 2
    expect.close({ 1 / math.log(3, 2), 1 }, ndcg:column(1), 1e-12)
    expect.close({ pull, -pull, 0 }, (targets - means):column(1), 1e-12)
    expect.close(pull * (1 - wrong), means:get(1, 1) * (1 - means:get(1, 1)), 1e-12)
    assert.same({ { 0, 1, 5 }, { 1, 0, 1 } }, { scores:column(1), gains:column(1) })
  end)

  it("refuses counts that do not part the items, and numbers that are not finite", function()
    for _, counts in ipairs { { 4 }, { 2, 2 }, { 0, 3 }, { 1.5, 1.5 }, { 0 / 0 }, { -1, 4 } } do
      expect.raises("the count of query", compute, scores, gains, column(counts), 10, 1)
    end
    expect.raises("1 items are in no query", compute, scores, gains, column { 2 }, 10, 1)
    expect.raises("the scores has NaN", compute, column { 0, 0 / 0, 1 }, gains, column { 3 }, 10, 1)
    expect.raises("the gains has an infinite", compute, scores, column { 0, math.huge, 1 }, column { 3 }, 10, 1)
    expect.raises("above 0", compute, scores, gains, column { 3 }, 10, -1)
  end)
end)

describe("the parser's weights", function()
  it("refuse keys that are not whole, and heads that are no other word", function()
    local heads, trainer, keys = core.parser.heads, core.parser.trainer(4), { { 1, 2, 3 }, { 4, 5, 6 } }
    for _, key in ipairs { -1, 0.5, 2 ^ 53, 0 / 0 } do
      expect.raises("whole numbers", heads, trainer, { { 1, 2, 3 }, { key, 5, 6 } })
      expect.raises("whole numbers", core.parser.labels, trainer, { { key } }, 2)
    end
    expect.raises("its own head", heads, trainer, keys, { 2 })
    expect.raises("the answers", heads, trainer, keys, { 3 })
    expect.raises("takes a trainer", heads, trainer:pack(), keys, { 1 })
    expect.raises("a power of 2", heads, "abc", keys)
  end)
end)
