local expect = require "tests.support.expect"
local pacile = require "pacile"

-- Counts this many standard deviations from their mean would be a fault.
local function assert_count(count, trials, chance)
  assert.is_true(math.abs(count - trials * chance) < 4.5 * math.sqrt(trials * chance * (1 - chance)))
end

describe("a generator", function()
  it("repeats with its seed, which is 1 by default, and differs with another", function()
    assert.equal(pacile.rng(1):normal(3, 3), pacile.rng():normal(3, 3))
    assert.not_equal(pacile.rng(1):uniform(), pacile.rng(2):uniform())
  end)

  it("draws normal numbers, out into the tails", function()
    local trials = 1000000
    local draws = pacile.rng(5):normal(trials, 1):column(1)
    -- The chance of exceeding each edge; 3.654 is where the ziggurat's tail begins.
    local above =
      { [0] = 0.5, [0.2] = 0.42074029, [1] = 0.15865525, [2.5] = 0.00620967, [3.7] = 1.0779973e-4, [4] = 3.167124e-5 }
    for edge, chance in pairs(above) do
      local high, low = 0, 0
      for index = 1, trials do
        high, low = high + (draws[index] > edge and 1 or 0), low + (draws[index] < -edge and 1 or 0)
      end
      assert_count(high, trials, chance)
      assert_count(low, trials, chance)
    end
  end)

  it("draws every order, and every whole number, equally often", function()
    local rng, orders, numbers, trials = pacile.rng(2), {}, {}, 24000
    for _ = 1, trials do
      local order, number = table.concat(rng:permutation(4)), rng:integer(-1, 1)
      orders[order], numbers[number] = (orders[order] or 0) + 1, (numbers[number] or 0) + 1
    end
    for _, count in pairs(orders) do
      assert_count(count, trials, 1 / 24)
    end
    for number = -1, 1 do
      assert_count(numbers[number], trials, 1 / 3)
    end
  end)

  it("refuses bad arguments", function()
    expect.raises("the seed must be a whole number", pacile.rng, 1.5)
    expect.raises("low must be at most high", pacile.rng().integer, pacile.rng(), 2, 1)
  end)
end)
