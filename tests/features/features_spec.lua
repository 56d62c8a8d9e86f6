local expect = require "tests.support.expect"
local pacile = require "pacile"

local features, kernel = pacile.features, pacile.kernel

describe("a feature step", function()
  local x = pacile.matrix.new { { 1, 0.1, 0 }, { 3, 0.1, 0 }, { 5, 0.1, 6 } }

  it("standardizes with divisor m, and leaves a constant column at zero", function()
    local first, third = math.sqrt(8 / 3), math.sqrt(8)
    expect.close({ { 4 / first, 0, -2 / third } }, features.standardize {}:fit(x) { { 7, 0.1, 0 } })
  end)

  it("keeps sparse rows sparse unless told to centre them", function()
    local sparse = x:to_sparse()
    assert.is_true(features.standardize {}:fit(sparse)(sparse):is_sparse())
    assert.equal(features.standardize { center = false }:fit(x)(x), features.standardize {}:fit(sparse)(sparse))
    assert.equal(features.standardize {}:fit(x)(x), features.standardize { center = true }:fit(sparse)(sparse))
  end)

  it("adds a bias, and scales rows to norm 1", function()
    assert.same({ { 3, 0, 4, 2 } }, features.bias { value = 2 }:fit(x)({ { 3, 0, 4 } }):to_table())
    expect.close({ { 0.6, 0, 0.8 }, { 0, 0, 0 } }, features.normalize {}:fit(x) { { 3, 0, 4 }, { 0, 0, 0 } })
  end)

  it("gives Nyström features whose dot products are the kernel, on its landmarks", function()
    local rows, rbf = pacile.rng(1):normal(20, 3), kernel.rbf { gamma = 0.4 }
    local mapped = features.nystrom { kernel = rbf }:fit(pacile.matrix.stack { rows, rows })(rows)
    expect.close(rbf:matrix(rows), mapped * mapped:transpose(), 1e-7)
    assert.same({ 20, 5 }, { features.nystrom { landmarks = 5 }:fit(rows)(rows):shape() })
  end)

  it("refuses rows of another width, and misspelt settings", function()
    expect.raises("fitted on 3", features.normalize {}:fit(x), { { 1 } })
    expect.raises('did you mean "landmarks"', features.nystrom, { landmark = 3 })
    expect.raises("a list of steps", pacile.learner.ridge, { features = features.bias {} })
  end)
end)

describe("a kernel", function()
  local a, b = { { 1, 2 } }, pacile.matrix.new { { 3, 0 }, { 1, 2 } }

  it("has its textbook value on dense and sparse rows", function()
    for _, rows in ipairs { b, b:to_sparse() } do
      expect.close({ { 3, 5 } }, kernel.linear {}:matrix(a, rows))
      expect.close({ { math.exp(-0.8), 1 } }, kernel.rbf { gamma = 0.1 }:matrix(a, rows))
      expect.close({ { math.exp(-4), 1 } }, kernel.rbf {}:matrix(a, rows))
      expect.close({ { 8 ^ 3, 12 ^ 3 } }, kernel.polynomial { degree = 3, gamma = 2, offset = 2 }:matrix(a, rows))
    end
  end)

  it("measures distances far from zero", function()
    expect.close({ { math.exp(-0.8), 1 } }, kernel.rbf { gamma = 0.1 }:matrix(pacile.matrix.new(a) + 1e9, b + 1e9))
  end)
end)
