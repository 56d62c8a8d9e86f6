-- The evaluator trusts the sizes that it has checked. Under the sanitizers, this shows that it checks enough.
local core = require "pacile.core"
local generate = require "tests.support.generate"
local operations = require "pacile.math.operations"
local pacile = require "pacile"
local rank = require "pacile.features.rank"
local tables = require "tests.support.tables"

local rng, data = pacile.rng(1), generate.labelled(40, 4, 2)

local function with_every_operation(is_sparse)
  local trees = require("pacile.model").state(pacile.learner.trees { rounds = 2, leaves = 3 }:fit(data)).steps[1]
  local ranks, row, centers = rank.fit(data.x, { keep_zeros = true }), rng:uniform(1, 4), rng:normal(3, 4)
  local x = operations.fill({ kind = "raw", width = 4, is_sparse = is_sparse }, row)
  local all = operations.select(x, { 1, 3 })
  for _, part in ipairs {
    operations.link(operations.rescale(x, row, row), "softmax"),
    operations.solve(operations.kernel(x, { name = "rbf" }, centers), core.matrix.identity(3)),
    operations.kernel(x, { name = "polynomial", offset = 1, degree = 2 }, centers:to_sparse()),
    operations.packed(operations.clip(x, 1), core.solvers.pack(rng:normal(5, 2))),
    operations.trees(operations.normalize(operations.rank(x, ranks.counts, ranks.knots, true)), trees),
    operations.dense { kind = "features", width = 4, is_sparse = true },
  } do
    all = operations.join(all, part)
  end
  return operations.in_order(operations.product(all, rng:normal(2, all.width), rng:normal(1, 2)))
end

local function changes_of(value, list)
  if core.matrix.is_matrix(value) then
    local rows, columns = value:shape()
    return { false, value:to_sparse(), value:transpose(), value:to_dense() * 1e9, rng:normal(rows + 1, columns),
      rng:normal(rows, columns - 1) }
  elseif math.type(value) == "integer" then
    return { 0, value - 1, value + 1, #list, 1 << 40 }
  end
  return type(value) == "string" and { value:sub(2), "copy", "join", "select", "solve", "product" }
    or { not value, { 3, 1 }, { 1, 1 }, { 1, 5 } }
end

describe("a damaged program", function()
  it("is refused, or runs within its buffers", function()
    local refused, ran = 0, 0
    for _, is_sparse in ipairs { false, true } do
      local list = with_every_operation(is_sparse)
      assert.same({ 40, 2 }, { core.program.new(list):run(data.x):shape() })
      for place, operation in ipairs(list) do
        for name, value in pairs(tables.merge({ is_sparse = false }, operation)) do
          for _, changed in ipairs(changes_of(value, list)) do
            list[place] = tables.merge(operation, { [name] = changed })
            local made, program = pcall(core.program.new, list)
            local is_run = made and pcall(program.run, program, data.x, data.x:to_sparse())
              and pcall(program.run, program, data.x:select_rows { 1 })
            refused, ran = refused + (made and 0 or 1), ran + (is_run and 1 or 0)
          end
        end
        list[place] = operation
      end
    end
    assert.is_true(refused > 500 and ran > 100)
  end)
end)
