-- The operations that models are lowered to. Each makes a row from the rows of one or two others.
-- These functions leave out what changes nothing, and fold what they can into the next product.
local check = require "pacile.support.check"
local core = require "pacile.core"

local matrix = core.matrix

local operations = {}

---@class pacile.Operation
---@field kind string
---@field width integer
---@field is_sparse? boolean its row may be stored sparse, and is so if its input is. The bits are the same either way
---@field mostly_zeros? boolean it is likely to be, which decides how a host's row and a product's weights are stored
---@field input? pacile.Operation
---@field other? pacile.Operation
---@field needs_lua? boolean it, or one before it, is not among those that C runs
---@field [string] any

---@param kind string
---@param x pacile.Operation
---@param fields table
---@return pacile.Operation
local function after(kind, x, fields)
  fields.kind, fields.input, fields.width = kind, x, fields.width or x.width
  fields.needs_lua = fields.needs_lua or x.needs_lua or fields.other and fields.other.needs_lua
  fields.mostly_zeros = fields.is_sparse
    and (fields.mostly_zeros or x.mostly_zeros or fields.other and fields.other.mostly_zeros)
  return fields
end

local WIDEST_DENSE, NARROWEST_SPARSE = 1024, 128

---@param kind "raw"|"features" the rows as they came, or what some steps have made of them
---@param width integer
---@param cells? integer about how many are not zero
---@return pacile.Operation
function operations.input(kind, width, cells)
  local is_sparse = width > NARROWEST_SPARSE
  return { kind = kind, width = width, is_sparse = is_sparse,
    mostly_zeros = is_sparse and (width > WIDEST_DENSE or width > 4 * (cells or width)) }
end

---A step that only its own Lua code can run.
---@param step pacile.Step
---@param x pacile.Operation
---@param raw pacile.Operation
---@param width integer
---@return pacile.Operation
function operations.step(step, x, raw, width)
  return after("step", x, { step = step, other = raw, width = width, is_sparse = width > WIDEST_DENSE,
    mostly_zeros = true, needs_lua = true })
end

---The same cells, never stored sparse.
---@param x pacile.Operation
---@return pacile.Operation
function operations.dense(x)
  return x.is_sparse and after("copy", x, {}) or x
end

local dense = operations.dense

---@param x pacile.Operation
---@param fill pacile.Matrix what a missing cell of each column becomes
---@return pacile.Operation
function operations.fill(x, fill)
  return after("fill", x, { fill = fill, is_sparse = x.is_sparse })
end

---(x − shift) / divisor
---@param x pacile.Operation
---@param shift? pacile.Matrix
---@param divisor? pacile.Matrix
---@return pacile.Operation
function operations.rescale(x, shift, divisor)
  shift = shift and shift:count_nonzero() > 0 and shift or nil
  return (shift or divisor)
    and after("rescale", x, { shift = shift, divisor = divisor, is_sparse = x.is_sparse and not shift }) or x
end

---@param x pacile.Operation
---@param limit number each cell is brought to between −limit and limit
---@return pacile.Operation
function operations.clip(x, limit)
  return after("clip", x, { limit = limit, is_sparse = x.is_sparse })
end

---The row over its norm.
---@param x pacile.Operation
---@return pacile.Operation
function operations.normalize(x)
  return after("normalize", x, { is_sparse = x.is_sparse })
end

---Each cell's height on its column's broken line, as in src/core/ranks.h.
---@param x pacile.Operation
---@param counts pacile.Matrix
---@param knots pacile.Matrix
---@param keeps_zeros? boolean
---@return pacile.Operation
function operations.rank(x, counts, knots, keeps_zeros)
  return after("rank", x,
    { counts = counts, knots = knots, keeps_zeros = keeps_zeros, is_sparse = x.is_sparse and keeps_zeros })
end

---@param x pacile.Operation
---@param link string
---@param is_exact? boolean it uses the C library's exp, which is slower, but which an export repeats bit for bit
---@return pacile.Operation
function operations.link(x, link, is_exact)
  return link == "squared" and x or after("link", x, { link = link, is_exact = is_exact })
end

---L⁻¹ x
---@param x pacile.Operation
---@param factor pacile.Matrix L, in its lower triangle
---@return pacile.Operation
function operations.solve(x, factor)
  return after("solve", x, { factor = factor })
end

---@param x pacile.Operation
---@param columns integer[]
---@return pacile.Operation
function operations.select(x, columns)
  local rises = true
  for index = 2, #columns do
    rises = rises and columns[index - 1] < columns[index]
  end
  if rises and #columns == x.width then
    return x
  end
  x = rises and x or dense(x)
  return after("select", x, { columns = columns, width = #columns, is_sparse = x.is_sparse })
end

---Two rows side by side.
---@param left pacile.Operation
---@param right pacile.Operation
---@return pacile.Operation
function operations.join(left, right)
  return after("join", left,
    { other = right, width = left.width + right.width, is_sparse = left.is_sparse or right.is_sparse })
end

---@param weights pacile.Matrix
---@return boolean
local function is_identity(weights)
  local rows, columns = weights:shape()
  local is_so = rows == columns and weights:count_nonzero() == rows
  for index = 1, is_so and rows or 0 do
    is_so = is_so and weights:get(index, index) == 1
  end
  return is_so
end

-- With fewer outputs, a dot product for each is faster than adding up rows of weights. Rows that may be sparse must be
-- made dense for it, which only the fewest repay.
local FEW_OUTPUTS, FEWEST_OUTPUTS = 8, 4

---An operation that multiplies by weights, laid out for the rows that it expects.
---@param kind string
---@param x pacile.Operation
---@param weights pacile.Matrix with a row for each output
---@param fields table
---@return pacile.Operation
local function weighted(kind, x, weights, fields)
  local outputs = weights:shape()
  -- So few weights are faster with their zeros.
  weights = outputs < FEW_OUTPUTS and x.width <= NARROWEST_SPARSE and weights:to_dense() or weights
  local by_output = not x.mostly_zeros and not weights:is_sparse()
    and outputs < math.min(x.is_sparse and FEWEST_OUTPUTS or FEW_OUTPUTS, x.width)
  fields.width, fields.by_output, fields.weights = outputs, by_output, by_output and weights or weights:transpose()
  return after(kind, by_output and dense(x) or x, fields)
end

---W x + b
---@param x pacile.Operation
---@param weights pacile.Matrix W, with a row for each output
---@param intercept? pacile.Matrix
---@return pacile.Operation
function operations.product(x, weights, intercept)
  intercept = intercept and intercept:to_dense()
  if is_identity(weights) then
    return operations.rescale(dense(x), intercept and -intercept)
  elseif x.kind == "solve" then
    x, weights = x.input --[[@as pacile.Operation]], core.linear.triangular_solve(x.factor, weights:to_dense(), true)
  elseif x.divisor and x.width > 0 and x.divisor:min() > 1e-100 and x.divisor:max() < 1e100 then
    -- The shift stays, so that a large mean costs no digits.
    x, weights = operations.rescale(x.input, x.shift), core.features.rescale(weights, nil, x.divisor)
  end
  return weighted("product", x, weights, { intercept = intercept })
end

---A product with weights of a byte each, as in src/core/solvers/packed.h.
---@param x pacile.Operation
---@param bytes string
---@param units pacile.Matrix
---@param intercept pacile.Matrix
---@return pacile.Operation
function operations.packed(x, bytes, units, intercept)
  return after("packed", x, { bytes = bytes, units = units, intercept = intercept, width = select(2, units:shape()) })
end

---A built-in kernel's value with each center.
---@param x pacile.Operation
---@param settings pacile.KernelSettings
---@param centers pacile.Matrix
---@return pacile.Operation
function operations.kernel(x, settings, centers)
  if settings.name == "linear" then
    return operations.product(x, centers)
  end
  local fields = { gamma = settings.gamma or (1 / math.max(1, x.width)), offset = settings.offset,
    degree = settings.degree }
  if settings.name == "rbf" then
    -- Distances from dot products lose their digits far from zero.
    local origin = core.linear.origin(centers)
    x, centers = operations.rescale(x, origin), core.features.rescale(centers, origin)
    fields.squares = matrix.multiply_cells(centers:row_norms(), centers:row_norms()):transpose()
  end
  return weighted("kernel", x, centers, fields)
end

---@param x pacile.Operation
---@param step pacile.TreeStep
---@return pacile.Operation
function operations.trees(x, step)
  return after("trees", x, { ensemble = step.ensemble, step = step, width = select(2, step.offset:shape()) })
end

---What the last operation needs, each after its inputs, which are then given by their places in the list.
---@param last pacile.Operation
---@return table[]
function operations.in_order(last)
  local list, places, waiting = {}, {}, { last }
  while waiting[1] do
    local operation = waiting[#waiting]
    local input, other = operation.input, operation.other
    local first = input and not places[input] and input or other and not places[other] and other
    if first then
      waiting[#waiting + 1] = first
    else
      list[#list + 1] = check.merge(operation, { input = places[input], other = places[other] })
      places[operation], waiting[#waiting] = #list, nil
    end
  end
  return list
end

return operations
