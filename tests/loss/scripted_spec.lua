-- Losses written in Lua, and how a saved model recognises a loss.
local expect = require "tests.support.expect"
local forge = require "tests.support.forge"
local pacile = require "pacile"

local function differs(z, y)
  return z == y and 0 or 1
end

local function custom(candidates, loss, range)
  return pacile.loss.custom { candidates = candidates, loss = loss or differs, range = range }
end

local function sign_loss(changes)
  local settings = {
    embed = function(y)
      return { 1, y and 1 or -1 }
    end,
    decode = function(g)
      return g[2] > 0
    end,
    value = differs,
  }
  for name, value in pairs(changes or {}) do
    settings[name] = value
  end
  return pacile.loss.define(settings)
end

local function rows_with(y, seed)
  return pacile.data.new { x = pacile.rng(seed):normal(#y, 1), y = y }
end

local function fit(loss, y)
  return pacile.learner.ridge { loss = loss, lambda = 1 }:fit(rows_with(y, 1))
end

-- The file of a certified model.
local function saved(loss, y)
  return select(2, fit(loss, y):certify(rows_with(y, 2))):encode()
end

-- The certificate survives loading only under the loss that it is about.
local function is_same(text, loss)
  return assert(pacile.decode(text, { loss = loss })).certificate ~= nil
end

describe("a loss in Lua", function()
  it("returns its candidates themselves, false among them", function()
    local candidates = { {}, false, print }
    local loss = custom(candidates)
    for index, output in ipairs(loss:decode(loss:embed(candidates))) do
      assert.is_true(rawequal(candidates[index], output))
    end
    assert.equal(0, loss:value(false, false))
  end)

  it("sees a matrix of answers as numbers or as flat lists", function()
    local seen = {}
    local loss = custom({ 1 }, function(_, y)
      seen[#seen + 1] = type(y) == "table" and table.concat(y, " ") or tostring(y)
      return 0
    end)
    loss:embed(pacile.matrix.new { { 2 } })
    loss:embed(pacile.matrix.new { { 1, 3 } })
    assert.same({ "2", "1 3" }, seen)
  end)

  it("is refused a value outside its range", function()
    for _, bad in ipairs { 1.5, -0.1, 0 / 0, "0", false } do
      local loss = custom({ "a" }, function()
        return bad
      end)
      expect.raises("not in its range of 0 to 1", loss.value, loss, "a", "a")
      expect.raises("not in its range of 0 to 1", loss.embed, loss, { "a" })
    end
  end)

  it("is refused a bad embedding or output", function()
    local function returning(value)
      return function()
        return value
      end
    end
    for _, case in ipairs { { 3, "flat list" }, { { 1 }, "flat list of 2" }, { { 1, 0 / 0 }, "row 1, column 2" } } do
      local loss = sign_loss { dimension = 2, embed = returning(case[1]) }
      expect.raises(case[2], loss.embed, loss, { true })
    end
    local loss = sign_loss { decode = returning(nil) }
    expect.raises("decode returned nil for row 1", loss.decode, loss, { 1, 1 })
    expect.raises("without embed_output", loss.embed_output, loss, { true })
  end)

  it("learns its dimension from the first answer", function()
    assert.equal(2, fit(sign_loss(), { false, true }).loss.dimension)
    assert.is_true(is_same(saved(sign_loss(), { false, true }), sign_loss()))
  end)

  it("may yield", function()
    local loss = custom({ 1, 2 }, function(z, y)
      coroutine.yield()
      return differs(z, y)
    end)
    local work, yields = coroutine.create(saved), -1
    while coroutine.status(work) ~= "dead" do
      assert(coroutine.resume(work, loss, { 1, 2 }))
      yields = yields + 1
    end
    assert.is_true(yields >= 4)
  end)
end)

describe("a saved loss", function()
  local y = { "a", "b", "b", "c" }
  local text = saved(custom { "a", "b", "c" }, y)

  it("must be handed in again if it is in Lua", function()
    expect.fails("pass it again", pacile.decode(text))
    expect.fails("dimension 3", pacile.decode(text, { loss = custom { "a", "b" } }))
    assert.is_true(is_same(text, custom { "a", "b", "c" }))
  end)

  it("differs if its values, candidates, range, embedding or decoder do", function()
    assert.is_false(is_same(text, custom({ "a", "b", "c" }, function(z, answer)
      return z == "c" and answer == "a" and 0.999 or differs(z, answer)
    end)))
    assert.is_false(is_same(text, custom { "b", "a", "c" }))
    assert.is_false(is_same(text, custom({ "a", "b", "c" }, differs, 2)))
    assert.is_false(is_same(text, custom({ "a", "b", "c" }, error)))
    assert.is_false(is_same(text, pacile.loss.multiclass { classes = 3 }))
    local signs = saved(sign_loss { dimension = 2 }, { true, false })
    assert.is_false(is_same(signs, sign_loss {
      decode = function(g)
        return g[2] > 0.5
      end,
    }))
    assert.is_false(is_same(signs, sign_loss {
      embed = function(answer)
        return { 1, answer and 2 or -1 }
      end,
    }))
  end)

  it("is recognised through candidates that can't be saved, and never without probes", function()
    local function objects()
      return { setmetatable({}, {}), setmetatable({}, {}) }
    end
    local first = objects()
    assert.is_true(is_same(saved(custom(first), first), custom(objects())))
    local loss = custom { 1, 2 }
    assert.is_false(is_same(saved(loss, objects()), loss))
  end)

  it("differs from a built-in one with other settings", function()
    local plain = saved(pacile.loss.hamming { labels = 2 }, { { 0, 0 }, { 1, 0 } })
    assert.is_true(is_same(plain, pacile.loss.hamming { labels = 2 }))
    assert.is_false(is_same(plain, pacile.loss.hamming { labels = 2, weights = { 1, 2 } }))
    assert.is_false(is_same(plain, pacile.loss.hierarchy { parents = { 0, 1 } }))
    expect.fails("dimension 5", pacile.decode(plain, { loss = pacile.loss.f1 { labels = 2 } }))
  end)

  it("is refused when damaged", function()
    local function with_loss(record)
      return forge.changed(text, function(content)
        content.loss = record
      end)
    end
    expect.fails("loss must be a table", pacile.decode(with_loss(3)))
    for _, damaged in ipairs {
      {}, { name = "nothing" }, { name = "f1" }, { name = "f1", settings = { labels = 1e6 } },
      { name = "zero_one", settings = { labels = 20 } }, { name = "hierarchy", settings = { parents = { 1 } } },
      { name = "custom", probes = {} }, { name = "custom", probes = {}, dimension = 3, range = { 1, 0 } },
    } do
      expect.fails("its loss", pacile.decode(with_loss(damaged), { loss = custom { 1, 2, 3 } }))
    end
    for _, probes in ipairs { {}, { answers = 1 }, { answers = { 9 } }, { answers = { "?" } }, { answers = { 1 } } } do
      local damaged = { name = "custom", dimension = 3, range = { 0, 1 }, probes = probes }
      assert.is_false(is_same(with_loss(damaged), custom { 1, 2, 3 }))
    end
  end)

  it("keeps plain answers exactly", function()
    local value = { 1, 1.0, 0.1, math.mininteger, math.huge, false, "%41\0\255é", { [true] = {}, [2.5] = "", x = -1 } }
    local back
    local loss = custom({ 1, 2 }, function(z, answer)
      back = answer
      return z - 1
    end)
    local file = saved(loss, { value, value })
    back = nil
    assert.is_true(is_same(file, loss))
    assert.same(value, back)
    assert.same({ "integer", "float" }, { math.type(back[1]), math.type(back[2]) })
    value.self = value
    assert.is_false(is_same(saved(loss, { value, value }), loss))
  end)
end)
