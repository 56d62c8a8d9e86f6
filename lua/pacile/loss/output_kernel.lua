-- A loss whose embedding and decoder come from a kernel on outputs (Equations 45 and 46).
-- Y(y) = L⁻¹ k(candidates, y), where L Lᵀ is the candidates' own matrix, has ⟨Y(z), Y(y)⟩ = k(z, y) for a candidate z.
local check = require "pacile.support.check"
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"
local protocol = require "pacile.loss.protocol"
local scripted = require "pacile.loss.scripted"

local matrix = core.matrix

local output_kernel = {}

---The same loss, decoded as the candidate whose features are nearest to the scores.
---@param measured pacile.Loss
---@param settings pacile.KernelSettings
---@param candidates pacile.Matrix
---@return pacile.Loss
function output_kernel.wrap(measured, settings, candidates)
  local own, count = protocol.of(measured), candidates:shape()
  own.check(candidates)
  -- The number of a class means nothing unless the classes are levels, so the kernel sees a mark for each class.
  local function points(y)
    return own.output == "class" and not own.levels and own.embed(y) or matrix.from(y, "y")
  end
  local centers = points(candidates)
  local factor = kernel.factor(settings, centers)
  local function embed(y)
    own.check(y)
    return core.linear.triangular_solve(factor, kernel.between(settings, points(y), centers), false)
  end
  local features = embed(candidates)
  local norms = features:row_norms()
  local halved_squares = matrix.multiply_cells(norms * -0.5, norms):transpose()
  local first_largest = core.loss.functions("multiclass", count).decode
  local function decode(scores)
    local nearness = core.features.round_rows(matrix.add_row(matrix.product(scores, features, "b"), halved_squares))
    local outputs = candidates:select_rows(first_largest(nearness):column(1))
    return own.output == "value" and scripted.list_of(outputs, "z") or outputs
  end
  return protocol.new {
    name = own.name,
    title = own.title,
    range = own.range,
    output = own.output,
    binary = own.binary,
    levels = own.levels,
    check = own.check,
    values = own.values,
    with_unseen = own.with_unseen,
    plain = own.plain,
    dimension = count,
    embed = embed,
    coordinates = embed,
    decode = decode,
    embed_output = function()
      check.fail("with an output kernel, the loss is no dot product of embeddings, so it has no embed_output")
    end,
    output_kernel = { measured = measured, kernel = settings, candidates = candidates },
  }
end

return output_kernel
