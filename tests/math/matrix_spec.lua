local core = require "pacile.core"
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"

local matrix = pacile.matrix

local function product_by_loops(a, b)
  local left, right, out = a:to_table(), b:to_table(), {}
  for i, row in ipairs(left) do
    out[i] = {}
    for j = 1, select(2, b:shape()) do
      out[i][j] = 0
      for k, value in ipairs(row) do
        out[i][j] = out[i][j] + value * right[k][j]
      end
    end
  end
  return out
end

describe("a matrix", function()
  local cells = { { 1, 0, -3 }, { 0, 5, 0 } }

  for storage, x in pairs { dense = matrix.new(cells),
    sparse = matrix.sparse({ { [3] = -3, [1] = 1 }, { [2] = 5 } }, 3) } do
    it("answers the reading methods when " .. storage, function()
      assert.same({ 2, 3 }, { x:shape() })
      assert.equal(storage == "sparse", x:is_sparse())
      assert.same(cells, x:to_table())
      assert.same({ -3, 0, { 0, 5, 0 }, { -3, 0 } }, { x:get(1, 3), x:get(2, 3), x:row(2), x:column(3) })
      assert.same({ 3, 0.5, -3, 5, 3, 35 }, { x:sum(), x:mean(), x:min(), x:max(), x:count_nonzero(), x:dot(cells) })
      expect.close(math.sqrt(35), x:norm())
      assert.same({ { 1, 5, -3 } }, x:column_sums():to_table())
      assert.same({ { 0.5, 2.5, -1.5 } }, x:column_means():to_table())
      assert.same({ { -2 }, { 5 } }, x:row_sums():to_table())
      expect.close({ { math.sqrt(10) }, { 5 } }, x:row_norms())
      assert.same({ { 1, 0 }, { 0, 5 }, { -3, 0 } }, x:transpose():to_table())
      assert.same({ cells[2], cells[2], cells[1] }, x:select_rows({ 2, 2, 1 }):to_table())
      assert.same({ { -3, 1, -3 }, { 0, 0, 0 } }, x:select_columns({ 3, 1, 3 }):to_table())
      assert.equal(x, matrix.unpack(x:pack(), 2, 3))
      assert.equal(x:to_dense(), x:to_sparse())
    end)

    it("has operators when " .. storage, function()
      assert.same({ { 2, 0, -6 }, { 0, 10, 0 } }, (x + x):to_table())
      assert.same({ { 0, 1, 4 }, { 1, -4, 1 } }, (1 - x):to_table())
      assert.equal(2 * x, x + cells)
      assert.equal(-x / 2, x * -0.5)
      assert.not_equal(x, x + 1)
      assert.same({ cells[1], cells[2], { 7, 8, 9 } }, matrix.stack({ x, { { 7, 8, 9 } } }):to_table())
      assert.same({ { 7, 1, 0, -3 }, { 0, 0, 5, 0 } }, matrix.join({ { { 7 }, { 0 } }, x }):to_table())
    end)
  end

  it("packs as little-endian doubles", function()
    assert.equal(string.pack("<dd", 1.5, -2), matrix.new({ { 1.5, -2 } }):pack())
  end)

  it("changes in place only by set, scale and add_scaled", function()
    local x = matrix.identity(2)
    local copy = x:copy()
    x:set(1, 2, 3):scale(2):add_scaled(x, 0.5)
    assert.same({ { 3, 9 }, { 0, 3 } }, x:to_table())
    assert.equal(matrix.identity(2), copy)
  end)

  it("multiplies as three loops do, for every shape, storage and transposition", function()
    local shapes = { { 1, 1, 1 }, { 1, 37, 5 }, { 7, 9, 1 }, { 13, 130, 17 }, { 200, 3, 35 }, { 170, 165, 160 } }
    for seed, shape in ipairs(shapes) do
      local a, b = generate.thinned(shape[1], shape[2], 0.5, seed), generate.thinned(shape[2], shape[3], 0.5, -seed)
      local expected = matrix.new(product_by_loops(a, b))
      for _, left in ipairs { a, a:to_sparse() } do
        for _, right in ipairs { b, b:to_sparse() } do
          expect.close(0, (left * right - expected):norm())
          expect.close(0, (core.matrix.product(left:transpose(), right, "a") - expected):norm())
          expect.close(0, (core.matrix.product(left, right:transpose(), "b") - expected):norm())
        end
      end
    end
    assert.equal(matrix.zeros(2, 3), matrix.zeros(2, 0) * matrix.zeros(0, 3))
  end)

  it("solves systems, also with badly scaled equations, and refuses singular ones", function()
    local a, x = pacile.rng(1):normal(9, 9), pacile.rng(2):normal(9, 2)
    expect.close(x, a:solve(a * x))
    expect.close({ { 1 }, { 2 } }, matrix.new({ { 1e150, 1e150 }, { 0, 1e-150 } }):solve { { 3e150 }, { 2e-150 } })
    expect.raises("singular", a.solve, matrix.new { { 1, 2 }, { 2, 4 } }, { { 1 }, { 1 } })
    expect.raises("not finite", a.solve, matrix.new { { 0 / 0 } }, { { 1 } })
  end)

  it("has a norm where the squares would overflow or vanish", function()
    expect.close(5, matrix.new({ { 3e200, 4e200 } }):norm() / 1e200)
    expect.close(5, matrix.new({ { 3e-200, 4e-200 } }):norm() / 1e-200)
  end)

  it("prints a corner of itself", function()
    assert.equal("matrix 2 x 2\n   1  0.25\n  30     ?",
      tostring(matrix.new { { 1, 0.25 }, { 30, pacile.data.missing } }))
    assert.equal(12, select(2, tostring(matrix.zeros(1000, 1000)):gsub("[^\n]+", "")))
  end)

  it("names what is wrong, at the caller's line", function()
    local x = matrix.new(cells)
    expect.raises("matrix_spec.lua", function()
      local _ = x * x
    end)
    expect.raises("row 2 has 1 cells, but row 1 has 2", matrix.new, { { 1, 2 }, { 3 } })
    expect.raises("a string at row 1, column 2", matrix.new, { { 1, "2" } })
    expect.raises("no gaps", matrix.new, { { a = 1 } })
    expect.raises("the row must be a whole number from 1 to 2, not 3", x.get, x, 3, 1)
    expect.raises("must be 2 x 3", x.add_scaled, x, { { 1 } })
    expect.raises("sparse and can't be changed", x.set, x:to_sparse(), 1, 1, 0)
    expect.raises("GB of memory", matrix.zeros, 1e9, 1e9)
    expect.raises("are not a matrix of 2 x 2", matrix.unpack, "12345678", 2, 2)
  end)
end)

describe("the order of a column", function()
  it("is by rising value, and keeps equal rows as they were", function()
    local rng = pacile.rng(1)
    for rows = 1, 60 do
      local values, expected = {}, {}
      for row = 1, rows do
        values[row], expected[row] = rng:integer(-5, 5), row
      end
      table.sort(expected, function(a, b)
        return values[a] < values[b] or values[a] == values[b] and a < b
      end)
      assert.same(expected, core.matrix.order(core.matrix.column(values)))
    end
  end)
end)

describe("a view of rows", function()
  it("reads as their copy does, dense or sparse, and outlives its matrix", function()
    for _, storage in ipairs { "to_dense", "to_sparse" } do
      local x = matrix.new { { 1, 0, 2 }, { 0, 0, 0 }, { 3, 4, 0 }, { 0, 5, 0 } }
      local view, weights = core.matrix.view(x[storage](x), 2, 4), matrix.new { { 1 }, { 10 }, { 100 } }
      collectgarbage()
      assert.same({ { 0, 0, 0 }, { 3, 4, 0 }, { 0, 5, 0 } }, view:to_table())
      assert.same({ 12, { 0, 43, 50 } }, { view:sum(), (view * weights):column(1) })
      expect.raises("can't be changed", view.set, view, 1, 1, 0)
    end
  end)
end)
