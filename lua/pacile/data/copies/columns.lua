-- Which columns to compare, where copies differ in some: in a new timestamp, or in what a join has added to each.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local layout = require "pacile.data.layout"
local sketch = require "pacile.data.copies.sketch"

local columns = {}

-- A column with this share of different values may be a timestamp or an identifier, if there are few like it.
local UNIQUE_SHARE, MOST_UNIQUE = 0.9, 2
-- A column tells rows apart if this share of random pairs differ in it. So many such columns are tried, in a
-- table of up to so many.
local TELLING_SHARE, MOST_TRIED, MOST_COLUMNS = 0.95, 8, 4096
-- Of the pairs that tie in two of those, this share may differ in a feature that copies have in common.
local FEWEST_PAIRS, MOST_PAIRS, STRAY_SHARE = 8, 200, 0.1

---The first of the scaled columns whose numbers hardly ever repeat.
---@param data pacile.Data
---@param scaling pacile.Matrix
---@param most integer
---@return integer[]
function columns.unique(data, scaling, most)
  local rows, width, unique = data:size(), select(2, scaling:shape()), {}
  local filled = width > 0 and select(3, sketch.summarize(data.x))
  for column = 1, width do
    if #unique < most and scaling:get(1, column) > 0 and filled:get(1, column) >= UNIQUE_SHARE * rows then
      local _, different = core.digest.first_copies(digest.matrix(data.x:select_columns { column }))
      unique[#unique + 1] = different >= UNIQUE_SHARE * rows and column or nil
    end
  end
  return unique
end

---The same scaling without what may be stamped anew on a copy: dates, and numbers that hardly ever repeat.
---@param data pacile.Data
---@param scaling pacile.Matrix
---@return pacile.Matrix? nil if there is no such column, or no other
function columns.without_stamps(data, scaling)
  local schema, width = dataset.schema(data), select(2, scaling:shape())
  local without, left = scaling:copy(), schema.width
  for _, source in ipairs(schema.dates and layout.sources(schema) or {}) do
    for part = 1, source.date and math.min(source.date.parts, width - source.first + 1) or 0 do
      without:set(1, source.first + part - 1, 0)
      left = left - 1
    end
  end
  local unique = columns.unique(data, without, MOST_UNIQUE + 1)
  for _, column in ipairs(#unique <= MOST_UNIQUE and unique or {}) do
    without:set(1, column, 0)
    left = left - 1
  end
  return left < schema.width and (left > 0 or dataset.has_inputs(data)) and without or nil
end

---For each column, the share of some pairs of rows that differ in it.
---@param x pacile.Matrix
---@return number[]
local function differing(x, firsts, seconds)
  return (select(3, sketch.summarize(x:select_rows(firsts):to_dense() - x:select_rows(seconds))) / #firsts):row(1)
end

---The same for the pairs that tie in these columns, if there are enough.
---@param x pacile.Matrix
---@param tied integer[]
---@return number[]?
local function differing_in_ties(x, tied)
  local firsts, seconds, is_taken = {}, {}, {}
  for row, first in ipairs(core.digest.first_copies(digest.matrix(x:select_columns(tied))):column(1)) do
    if first ~= row and not is_taken[first] and #firsts < MOST_PAIRS then
      firsts[#firsts + 1], seconds[#seconds + 1], is_taken[first] = first, row, true
    end
  end
  return #firsts >= FEWEST_PAIRS and differing(x, firsts, seconds) or nil
end

---How the rows differ that tie in two telling columns, if a tie in the first mostly brings one in the second.
---@param x pacile.Matrix in random order
---@return number[]?
local function differing_in_joined_rows(x)
  local count, telling = math.min(MOST_PAIRS, x:shape() - 1), {}
  for column, share in ipairs(differing(x, batch.range(1, count), batch.range(2, count + 1))) do
    telling[#telling + 1] = share >= TELLING_SHARE and column or nil
  end
  for place = 1, telling[2] and #telling or 0, #telling // MOST_TRIED + 1 do
    local shares = differing_in_ties(x, { telling[place] })
    for _, other in ipairs(shares and telling or {}) do
      if other ~= telling[place] and shares and shares[other] <= 1 / 2 then
        return differing_in_ties(x, { telling[place], other })
      end
    end
  end
end

---The same scaling with only what joined rows have in common: their texts, or else the features that tie together.
---@param data pacile.Data in random order
---@param scaling pacile.Matrix
---@return pacile.Matrix? nil if no such rows are found
function columns.in_common(data, scaling)
  local width = select(2, scaling:shape())
  if width > 0 and dataset.has_inputs(data) then
    return core.matrix.scale_rows(scaling, core.matrix.column { 0, 1 })
  elseif width < 3 or width > MOST_COLUMNS then
    return nil
  end
  local features, by_feature, kept, is_found = scaling:row(2), {}, scaling:copy(), false
  for column, share in ipairs(differing_in_joined_rows(data.x) or {}) do
    by_feature[features[column]] = (by_feature[features[column]] or 0) + share
  end
  for column, feature in ipairs(features) do
    if (by_feature[feature] or 0) > STRAY_SHARE then
      kept:set(1, column, 0)
      is_found = true
    end
  end
  return is_found and kept or nil
end

return columns
