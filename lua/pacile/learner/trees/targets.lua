-- Puts targets in the form that trees learn: 0s and 1s as they are, and other numbers centred and of size 1.
local core = require "pacile.core"
local links = require "pacile.learner.links"

local matrix = core.matrix

local targets = {}

---The targets are link(offset + scale · s), where trees learn s.
---@class pacile.TreeTargets
---@field values pacile.Matrix dense; it may lack the last column, which the others imply
---@field link pacile.Link
---@field offset pacile.Matrix one row
---@field scale number
---@field learnt_link pacile.Link from `start` + s to `values`
---@field start pacile.Matrix one row

---One scale for all columns, as their proportions are the loss's.
---@param values pacile.Matrix
---@return pacile.TreeTargets
local function standardized(values)
  local mean, spread = core.features.summarize(values)
  local scale, start = spread:max() > 0 and spread:max() or 1, mean * 0
  values = core.features.rescale(values:to_dense(), mean, start + scale)
  return { values = values, link = "identity", offset = mean, scale = scale, learnt_link = "identity", start = start }
end

---@param values pacile.Matrix
---@return pacile.TreeTargets
function targets.for_averaging(values)
  if not links.are_indicators(values) then
    return standardized(values)
  end
  local zeros = matrix.zeros(1, select(2, values:shape()))
  return { values = values, link = "identity", offset = zeros, scale = 1, learnt_link = "identity", start = zeros }
end

---Indicators get a link, and start from their frequencies. Of two classes, only the first is learnt.
---@param values pacile.Matrix
---@return pacile.TreeTargets
function targets.for_boosting(values)
  local link, start, rows, outputs = links.for_indicators(values), {}, values:shape()
  if link == "identity" then
    return standardized(values)
  end
  local is_pair = link == "softmax" and outputs == 2
  for output, count in ipairs(values:column_sums():row(1)) do
    start[output] = math.log((count + 0.5) / (link == "softmax" and not is_pair and rows or rows - count + 0.5))
  end
  values = is_pair and values:select_columns { 1 } or values
  return {
    values = values:is_sparse() and values:to_dense() or values,
    link = link,
    offset = matrix.new { is_pair and { start[1], 0 } or start },
    scale = 1,
    learnt_link = is_pair and "logistic" or link,
    start = matrix.new { is_pair and { start[1] } or start },
  }
end

---@param values pacile.Matrix
---@param floor number the least that a value is taken to be
---@return pacile.Matrix
function targets.logarithms(values, floor)
  local logarithms, rows, columns = values:to_dense(), values:shape()
  for row = 1, rows do
    for column = 1, columns do
      logarithms:set(row, column, math.log(math.max(logarithms:get(row, column), floor)))
    end
  end
  return logarithms
end

---Estimates of `values` as estimates of the targets. It may overwrite them.
---@param form pacile.TreeTargets
---@param means pacile.Matrix
---@return pacile.Matrix
function targets.restore(form, means)
  if form.link == "identity" then
    return matrix.add_row(means:scale(form.scale), form.offset)
  end
  return form.link == form.learnt_link and means or matrix.join { means, 1 - means }
end

return targets
