-- The folds on which a learner makes its choices.
local check = require "pacile.support.check"
local folds = require "pacile.data.folds"

-- With time there is one fold, the latest period: folds further back would learn from ever fewer rows, and say ever
-- less about the future.
local MOST_LATEST_SHARE = 0.25

---If the rows are all of one group or one time, each counts on its own. A single row gives no fold.
---@param units pacile.Units
---@param settings { count: integer, share: number, most_rows?: integer }
---@param rng pacile.Rng
---@return pacile.Partition
return function(units, settings, rng)
  local latest = { count = 1, share = math.min(settings.count * settings.share, MOST_LATEST_SHARE) }
  local partition = folds.partition(units, units.time and check.merge(settings, latest) or settings, rng)
  return partition.ends[1] and partition or folds.partition({ rows = units.rows }, settings, rng)
end
