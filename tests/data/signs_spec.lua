local answers = require "pacile.data.answers"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"

describe("labels of -1 and 1", function()
  local function labelled(absent)
    local rng = pacile.rng(1)
    local x, y = rng:normal(120, 2), {}
    for row = 1, 120 do
      y[row] = { x:get(row, 1) > 0 and 1 or absent, x:get(row, 2) > 0.5 and 1 or 0 }
    end
    return pacile.data.new { x = x, y = y }
  end
  local signed, plain = labelled(-1), labelled(0)

  it("stay as they are in the data set, and are counted as labels", function()
    local data = parsed.case("signed_labels.csv", { labels = -2 })
    assert.same({ { -1, 1 }, { 1, -1 }, { 1, 1 } }, parsed.rows(data.y))
    assert.same({ name = "wet", count = 2, share = 2 / 3 }, answers.of_data(data).summarize(data)[1])
    local model = pacile.learner.ridge { lambda = 1e-9 }:fit(data)
    assert.same({ 0, 1, 1 }, model:predict(data):column(1))
  end)

  it("give the certificates, risks and sums of 0 and 1", function()
    for _, options in ipairs { { kernel = "linear" }, { learner = pacile.learner.ridge {} } } do
      local model, certificate = pacile.certify(signed, options)
      assert.equal(select(2, pacile.certify(plain, options)).bound, certificate.bound)
      assert.equal(model:risk(plain), model:risk(signed))
      assert.is_false((pcall(model.certify, model, signed)))
    end
    local summed = pacile.accumulator.new {}:add(signed):fit { lambda = 1 }
    assert.equal(pacile.accumulator.new {}:add(plain):fit { lambda = 1 }:risk(plain), summed:risk(signed))
  end)

  it("are still refused beside 0", function()
    expect.raises("a label must be 0 or 1", pacile.certify, { x = { { 1 }, { 2 }, { 3 } }, y = { -1, 0, 1 } })
  end)
end)
