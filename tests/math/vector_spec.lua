local core = require "pacile.core"
local expect = require "tests.support.expect"
local mix = require "tests.support.split_mix"
local pacile = require "pacile"

local function on_each_path(a, b)
  local results = {}
  repeat
    local result = core.runtime.run_vector_path(#results + 1, a, b or pacile.matrix.zeros(select(2, a:shape()), 1))
    results[#results + 1] = result
  until not result
  return results
end

describe("the vector kernels", function()
  it("agree with the portable ones at every ragged size", function()
    local rng = pacile.rng(3)
    for size = 1, 40 do
      local inner = size % 2 == 0 and size or 129 + size
      local results = on_each_path(rng:uniform(size % 19 + 1, inner) * 9, rng:normal(inner, size))
      local portable = results[#results]
      assert.equal("portable", portable.name)
      assert.equal(pacile.info().vector, results[1].name)
      expect.close(portable.product, portable.combined, 1e-12)
      for _, result in ipairs(results) do
        for key, value in pairs(portable) do
          if key ~= "name" then
            expect.close(value, result[key], 1e-12)
          end
        end
      end
    end
  end)

  it("give a product the same bits in a block and row by row", function()
    local rng = pacile.rng(4)
    for _, shape in ipairs { { 7, 321, 5 }, { 230, 700, 45 }, { 300, 20, 40 } } do
      for _, result in ipairs(on_each_path(rng:normal(shape[1], shape[2]), rng:normal(shape[2], shape[3]))) do
        assert.equal(result.combined, result.product)
      end
    end
  end)

  it("intersect sets of bits", function()
    local x = pacile.rng(2):normal(1, 32)
    local words, common = { (("I4"):rep(64)):unpack(x:pack()) }, {}
    for place = 1, 32 do
      common[place] = words[place] & words[32 + place]
    end
    for _, result in ipairs(on_each_path(x)) do
      assert.same(common, result.intersection:row(1))
    end
  end)

  it("fold and add up digests as SplitMix64 does", function()
    local rng, cells, folded, total = pacile.rng(5), { -1, 2 ^ 53, 0.5, 2 ^ 53 - 1, 1e300 }, {}, 0
    for place = 1, 37 do
      cells[place] = cells[place] or rng:integer(0, 1 << 53)
      local digest = cells[place] >= 0 and cells[place] < 2 ^ 53 and math.floor(cells[place]) or 0
      folded[place] = mix(mix(digest) + ("i8"):unpack(("d"):pack(cells[place]))) % (1 << 53)
      total = total + mix(~digest)
    end
    for _, result in ipairs(on_each_path(pacile.matrix.new { cells })) do
      assert.same({ folded, total }, { result.folded:row(1), result.total })
    end
  end)

  it("read decimals up to the first other cell", function()
    local rng, texts, expected = pacile.rng(4), {}, {}
    for place = 1, 61 do
      texts[place] = place == 59 and "1.2.3456" or ("%08." .. 3 + place % 4 .. "f"):format(rng:uniform() * 9)
      expected[place] = place < 59 and tonumber(texts[place]:sub(1, 8 - (place - 1) % 3)) * (-1) ^ (place - 1) or 0
    end
    for _, result in ipairs(on_each_path(pacile.matrix.unpack(table.concat(texts), 1, 61))) do
      assert.same(expected, result.decimals:row(1))
    end
  end)

  it("give exp to the last digits, and zero below its range", function()
    local x = pacile.rng(1):uniform(1, 2000) * 1400 - 700
    for _, result in ipairs(on_each_path(x)) do
      for column, value in ipairs(x:row(1)) do
        expect.close(1, result.exp:get(1, column) / math.exp(value), 5e-16)
      end
    end
    for _, result in ipairs(on_each_path(pacile.matrix.new { { 0, -800, -math.huge } })) do
      assert.same({ 1, 0, 0 }, result.exp:row(1))
    end
  end)

  it("give the normal distribution function far into its tail", function()
    -- From scipy.special.ndtr.
    local z = pacile.matrix.new { { -30, -8, -3, -1, 0, 0.5, 6 } }
    local known = { 4.906713927147908e-198, 6.22096057427174e-16, 0.0013498980316300933, 0.15865525393145707, 0.5,
      0.6914624612740131, 0.9999999990134123 }
    for _, result in ipairs(on_each_path(z)) do
      for column, value in ipairs(known) do
        expect.close(1, result.cdf:get(1, column) / value, 1e-13)
        expect.close(math.exp(-z:get(1, column) ^ 2 / 2) / math.sqrt(2 * math.pi), result.density:get(1, column), 1e-15)
      end
    end
  end)
end)
