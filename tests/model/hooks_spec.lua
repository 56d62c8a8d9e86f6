local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"

local data = generate.labelled(80, 3, 2)

local function scaled_by(factor, state)
  return pacile.features.custom {
    name = "scaled",
    fit = function()
      return state
    end,
    apply = function(x)
      return x * factor
    end,
  }
end

local function certified_with(step)
  return pacile.certify(data, { learner = pacile.learner.ridge { lambda = 1, features = { step } } })
end

describe("a step written in Lua", function()
  it("must be passed again to load the model", function()
    local text = certified_with(scaled_by(2)):encode()
    expect.fails('"scaled" is written in Lua', pacile.decode(text))
    assert.truthy(assert(pacile.decode(text, { features = { scaled_by(2) } })).certificate)
  end)

  it("takes the certificate with it if it changes", function()
    local text = certified_with(scaled_by(2)):encode()
    assert.is_nil(assert(pacile.decode(text, { features = { scaled_by(3) } })).certificate)
    local factor = 1
    local model = certified_with(pacile.features.custom {
      apply = function(x)
        return x * factor
      end,
    })
    assert.truthy(model.certificate)
    factor = -1
    assert.is_nil(model.certificate)
  end)

  it("gets its state back from the file", function()
    for _, state in ipairs { 7, { 1, 2.5, word = "a\0", weights = data.x:select_rows { 1 } }, data.x:to_sparse() } do
      local seen
      local listener = pacile.features.custom {
        name = "scaled",
        apply = function(x, given)
          seen = given
          return x * 2
        end,
      }
      assert(pacile.decode(certified_with(scaled_by(2, state)):encode(), { features = { listener } }))
      assert.same(state, seen)
    end
    local model = certified_with(scaled_by(2, { print }))
    expect.raises("can't be saved", model.encode, model)
  end)

  it("is refused if its output has the wrong shape, or is not finite", function()
    expect.raises("must be", certified_with, pacile.features.custom {
      apply = function()
        return { { 1 } }
      end,
    })
    expect.raises("row 1", certified_with, pacile.features.custom {
      apply = function()
        return { { 0 / 0 } }
      end,
    })
  end)
end)

describe("a kernel written in Lua", function()
  local function squared(offset)
    return pacile.kernel.custom {
      between = function(a, b)
        return pacile.kernel.polynomial({ offset = offset }):matrix(a, b)
      end,
    }
  end

  it("gives the model of the same built-in kernel", function()
    local own = pacile.learner.kernel_ridge { kernel = squared(1) }:fit(data)
    local built_in = pacile.learner.kernel_ridge { kernel = pacile.kernel.polynomial {} }:fit(data)
    expect.close(built_in:scores(data), own:scores(data), 1e-8)
  end)

  it("is recognised on loading", function()
    local text = pacile.certify(data, { learner = pacile.learner.kernel_ridge { kernel = squared(1) } }):encode()
    expect.fails("is written in Lua", pacile.decode(text))
    assert.truthy(assert(pacile.decode(text, { kernel = squared(1) })).certificate)
    assert.is_nil(assert(pacile.decode(text, { kernel = { squared(2) } })).certificate)
  end)
end)
