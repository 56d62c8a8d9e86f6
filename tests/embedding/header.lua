-- src/include/pacile.h, from a host that has no link against the module.
local expect = require "tests.support.expect"

local header = host.header
expect.raises("require it first", header.new_matrix, 1, 1)
local pacile = require "pacile"
local matrix = pacile.matrix

expect.close({ { 1, 2, 3 }, { 4, 5, 0 } }, header.new_matrix(2, 3))
expect.raises("too large", header.new_matrix, -1, 1)
expect.raises("GB of memory", header.new_matrix, 1 << 30, 1 << 30)
expect.raises("not enough memory", header.new_matrix, 1 << 12, 1 << 12)

local sparse = header.push_sparse(3, { 1, 3, 3, 4 }, { 9, 0, 2, 1 })
assert(sparse:is_sparse())
expect.close({ { 2, 0, 3 }, { 0, 0, 0 }, { 0, 4, 0 } }, sparse)
expect.raises("row_start[2]", header.push_sparse, 3, { 0, 2, 1 }, { 0, 1 })
expect.raises("column[1]", header.push_sparse, 3, { 0, 2 }, { 1, 1 })
expect.raises("column[1]", header.push_sparse, 3, { 0, 2 }, { 1, 3 })

for _, value in ipairs { sparse, sparse:to_dense(), sparse:to_table() } do
  expect.close({ 3, 3, { 2, 0, 3, 0, 0, 0, 0, 4, 0 } }, { header.read_matrix(value) })
  assert(header.is_matrix(value) == (type(value) ~= "table"))
end
expect.raises("must be a matrix", header.read_matrix, pacile.rng(1))

-- The model has seen this matrix clean, and must still notice the cell that goes missing.
local x = matrix.new { { 0, 1 }, { 1, 0 } }
local model = pacile.learner.ridge({ lambda = 1 }):fit { x = x, y = { 0, 1 } }
assert(header.edit_matrix(x) == matrix.new { { 1, 2 }, { 3, pacile.data.missing } })
expect.close(model:scores { { 1, 2 }, { 3, 0.5 } }, model:scores(x))
expect.raises("sparse", header.edit_matrix, sparse)
expect.raises("read-only", header.edit_matrix, model.weights)

return "header: every function works"
