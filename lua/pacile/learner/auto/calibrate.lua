-- Ridge estimates 0s and 1s by a line, which may decide well and yet err widely in square. Before it is compared
-- with other members, its scores s become link(slope · (s − middle)).
local batch = require "pacile.math.batch"
local core = require "pacile.core"

local MOST_CELLS, HALVINGS, MOST_MOVES = 1 << 16, 4, 12

---@param link pacile.Link
---@param scores pacile.Matrix
---@param point number[] the slope's logarithm, and the middle
---@return pacile.Matrix
local function linked(link, scores, point)
  local exponents = (scores - point[2]):scale(math.exp(point[1]))
  return core.trees.link(link, exponents, exponents)
end

---A pattern search for the least squared error.
---@param link pacile.Link
---@param scores pacile.Matrix held out
---@param targets pacile.Matrix
---@return pacile.Matrix means
---@return number slope
---@return number middle
return function(link, scores, targets)
  local rows, outputs = scores:shape()
  rows = math.min(rows, math.max(200, MOST_CELLS // outputs))
  local some_scores, some_targets = batch.slice(scores, 1, rows), batch.slice(targets, 1, rows)
  local function error_at(point)
    return linked(link, some_scores, point):add_scaled(some_targets, -1):norm()
  end
  local best = { math.log(6), link == "logistic" and 0.5 or 0 }
  local least = error_at(best)
  for halving = 1, HALVINGS do
    local size = 0.5 ^ halving
    for _, move in ipairs { { size, 0 }, { -size, 0 }, link == "logistic" and { 0, size / 4 } or nil,
      link == "logistic" and { 0, -size / 4 } or nil } do
      for _ = 1, MOST_MOVES // 4 do
        local point = { best[1] + move[1], best[2] + move[2] }
        local error = error_at(point)
        if error >= least then
          break
        end
        best, least = point, error
      end
    end
  end
  return linked(link, scores, best), math.exp(best[1]), best[2]
end
