-- The ways in which the default's ridge regressions may scale the columns. They are fitted once, on all the rows.
local batch = require "pacile.math.batch"
local rank = require "pacile.features.rank"
local scaling = require "pacile.features.scaling"
local steps = require "pacile.features.steps"

local RANKED_ROWS, MOST_RANKED_COLUMNS = 4000, 2500
-- In standard deviations. Squared distances keep enough digits below it.
local CLIP = { kind = "clip", limit = 1e4 }

---@class pacile.Scaling
---@field name string
---@field steps pacile.Step[]

---@param x pacile.Matrix in random order
---@param columns pacile.SupportedColumns
---@param allowed { clips?: boolean, ranks?: boolean }
---@return pacile.Scaling[]
return function(x, columns, allowed)
  local selection, clip = columns.selection, allowed.clips and { CLIP } or {}
  local shift, divisor = not selection.sparse and columns.means or nil, scaling.divisors(columns.spreads)
  local function dividing_by(row)
    return steps.chain({ selection, { kind = "standardize", shift = shift, divisor = row } }, clip)
  end
  -- One divisor for all columns keeps their proportions, and their squares in range.
  local standardize, common = dividing_by(divisor), dividing_by(divisor * 0 + divisor:max())
  local list = {
    { name = "common", steps = common },
    { name = "standardize", steps = standardize },
    { name = "unit rows", steps = steps.chain(selection.sparse and common or standardize, { scaling.normalize() }) },
  }
  if allowed.ranks and #selection.columns <= MOST_RANKED_COLUMNS then
    local some = batch.slice(x, 1, math.min(x:shape(), RANKED_ROWS))
    list[#list + 1] = { name = "rank", steps = { selection, rank.fit(steps.apply({ selection }, some), {}) } }
  end
  return list
end
