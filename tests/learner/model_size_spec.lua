local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local table_sets = require "tests.bench.table_sets"

local auto, codec = pacile.learner.auto, core.codec

describe("compressed bytes", function()
  it("come back as they were", function()
    local rng = pacile.rng(1)
    for _, bytes in ipairs { "", ("\0"):rep(80000), rng:normal(5000, 3):pack() } do
      for _, item_size in ipairs { 1, 4, 8 } do
        assert.equal(bytes, codec.inflate(codec.deflate(bytes, item_size), item_size, #bytes))
      end
    end
  end)

  it("are refused if they are cut short, go on, or claim another size", function()
    local deflated = codec.deflate(("abcd"):rep(100), 4)
    expect.raises("cut short", codec.inflate, deflated:sub(1, -2), 4, 400)
    expect.raises("cut short", codec.inflate, deflated .. "x", 4, 400)
    expect.raises("stated size", codec.inflate, deflated, 4, 396)
    expect.raises("stated size", codec.inflate, deflated, 4, 404)
    expect.raises("whole number of items", codec.inflate, deflated, 3, 400)
    expect.raises("the size", codec.inflate, deflated, 4, 1 << 30)
  end)
end)

describe("the size of a default model", function()
  local all = table_sets.generated(2600, 4)
  local data = all:select { table.unpack(pacile.rng(1):permutation(2600), 1, 600) }
  local free = auto {}:fit(data)

  it("loses nothing in a file", function()
    assert.same(free:scores(all):to_table(), assert(pacile.decode(free:encode())):scores(all):to_table())
  end)

  it("keeps to model_size, at little cost", function()
    assert.is_true(#free:encode() > 1e5)
    for _, size in ipairs { 0.06, 0.015 } do
      local small = auto { model_size = size }:fit(data)
      assert.is_true(#small:encode() <= 1e6 * size)
      assert.is_true(small:risk(all) < free:risk(all) + 0.05)
    end
  end)

  it("counts the certificate, with a goal and on a stream too", function()
    for _, options in ipairs { {}, { goal = { recall = 0.5 } }, { stream = true, sample_rows = 200 } } do
      options.model_size = 0.03
      assert.is_true(#assert(pacile.certify(data, options)):encode() <= 3e4)
    end
  end)

  it("takes fewer terms of texts", function()
    local rng, texts, y = pacile.rng(1), {}, {}
    for row = 1, 300 do
      y[row] = { row % 2 }
      texts[row] = ("%s w%d w%d"):format(row % 2 == 0 and "good" or "bad", rng:integer(1, 1e6), rng:integer(1, 1e6))
    end
    local messages = pacile.data.new { texts = texts, y = y }
    local small = auto { model_size = 0.008 }:fit(messages)
    assert.is_true(#small:encode() <= 8000 and #auto {}:fit(messages):encode() > 8000)
    assert.equal(0, small:risk(messages))
  end)

  it("is an error where nothing fits", function()
    local few = data:select { 1, 2, 3, 4, 5, 6 }
    expect.raises("more than model_size allows", pacile.certify, few, { model_size = 1e-3 })
    expect.raises("model_size does not go with learner", pacile.certify, data, { model_size = 1, learner = auto {} })
  end)
end)

describe("a cap on memory without a stream", function()
  it("makes the default choose work that fits", function()
    local rng, y, names = pacile.rng(1), {}, {}
    for row = 1, 3000 do
      y[row], names[row % 150 + 1] = row % 150 + 1, "c" .. row % 150
    end
    local x = rng:normal(150, 10):select_rows(y) + rng:normal(3000, 10) * 0.4
    collectgarbage()
    local start, most = collectgarbage("count"), 0
    local _, certificate = pacile.certify({ x = x, y = y, class_names = names }, { memory = 64, progress = function()
      most = math.max(most, collectgarbage("count") - start)
    end })
    assert.is_true(certificate.bound < 0.15 and most < 30000)
  end)

  it("stops work that outgrows it", function()
    local kept
    local hoarding = { fit = function(_, rows)
      kept = ("x"):rep(5e7)
      return pacile.learner.ridge {}:fit(rows)
    end }
    local data = table_sets.generated(50, 2)
    expect.raises("more than the 64 MB", pacile.certify, data, { memory = 64, learner = hoarding })
    assert.equal(5e7, #kept)
  end)
end)
