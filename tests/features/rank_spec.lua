local generate = require "tests.support.generate"
local pacile = require "pacile"

local function true_rank(values, value)
  local below = 0
  for _, other in ipairs(values) do
    below = below + (other < value and 1 or other == value and 0.5 or 0)
  end
  return below / #values
end

describe("ranks", function()
  it("are exact for few distinct values, linear between them and level beyond", function()
    local rank = pacile.features.rank {}:fit { { 1, 7 }, { 1, 7 }, { 3, 7 }, { 1e300, 7 } }
    assert.same({ { 0.25, 0.5 }, { 0.625, 0.5 }, { 0.4375, 0.5 }, { 0.25, 0.5 }, { 0.875, 0.5 } },
      rank({ { 1, 7 }, { 3, 0 }, { 2, 9 }, { -1e308, 7 }, { 1e308, 7 } }):to_table())
  end)

  it("are near the true ones on skewed values with ties", function()
    local rng, values = pacile.rng(1), {}
    for row = 1, 3000 do
      values[row] = row % 3 == 0 and 1 or math.exp(3 * rng:normal())
    end
    local x = pacile.matrix.new({ values }):transpose()
    local ranks = pacile.features.rank {}:fit(x)(x)
    for row = 1, 3000, 29 do
      assert.near(true_rank(values, values[row]), ranks:get(row, 1), 0.012)
    end
  end)

  it("keep the zeros of sparse rows, and differ from the others by a shift", function()
    local x = generate.thinned(50, 4, 0.3)
    local kept, plain = pacile.features.rank {}:fit(x:to_sparse()), pacile.features.rank {}:fit(x)
    assert.is_true(kept(x:to_sparse()):is_sparse())
    assert.same(kept(x):to_table(), kept(x:to_sparse()):to_table())
    assert.is_true((kept(x) - plain(x) + plain(x * 0)):norm() < 1e-12)
    local no_zeros = pacile.features.rank { keep_zeros = true }:fit { { -1, 2, -4 }, { 3, 5, -2 } }
    assert.same({ { 0, 0, 0 }, { 0.375, 0.5, 0 } }, no_zeros({ { 0, 0, 0 }, { 3, 5, -2 } }):to_table())
  end)
end)
