-- Chooses the features that trees split on, in the saved form of src/core/trees/binning.h. They depend on the
-- values of the rows alone: not on their storage, nor on columns that they leave at zero.
local core = require "pacile.core"
local quantiles = require "pacile.features.quantiles"
local report_progress = require "pacile.support.progress"

local bins = {}

local CATEGORY, SPARSE = 1, 2
local MOST_CODES, MOST_FEATURES = 255, 65535
-- Listing a feature's rare codes pays only when many features share each row's list.
local SPARSE_BELOW, FEWEST_SPARSE = 0.1, 16

---@class pacile.BinnedFeature
---@field columns integer[]
---@field cuts? number[] nil for a category
---@field run? integer the number of its category
---@field used number the rows whose code is not that of a zero

---@param sample pacile.ColumnSample
---@param column integer
---@param most integer
---@return pacile.BinnedFeature?
local function numeric_feature(sample, column, most)
  local lowest, highest, counts = core.ranks.bands(sample.columns, column, most)
  local cuts, known, at_zero = {}, 0, 0
  for band, count in ipairs(counts) do
    if band > 1 then
      local middle = highest[band - 1] / 2 + lowest[band] / 2
      cuts[band - 1] = middle >= highest[band - 1] and middle < lowest[band] and middle or highest[band - 1]
    end
    known, at_zero = known + count, (band == 1 or cuts[band - 1] < 0) and count or at_zero
  end
  local varies = #cuts > 0 or known > 0 and known < sample.rows
  return varies and { columns = { column }, cuts = cuts, used = sample.rows - at_zero } or nil
end

---A run with more categories than a feature has codes becomes several features. One that is seen once gets no code.
---@param features pacile.BinnedFeature[]
---@param sample pacile.ColumnSample
---@param column integer
---@param run integer
local function add_category(features, sample, column, run)
  local lowest, _, counts = core.ranks.bands(sample.columns, column, 2)
  local count = #counts > 0 and lowest[#counts] > 0 and counts[#counts] or 0
  if count < 2 or count == sample.rows then
    return
  end
  local last = features[#features]
  if not last or last.run ~= run or #last.columns == MOST_CODES then
    last = { run = run, columns = {}, used = 0 }
    features[#features + 1] = last
  end
  last.columns[#last.columns + 1], last.used = column, last.used + count
end

---@param features pacile.BinnedFeature[]
---@param keeps fun(feature: pacile.BinnedFeature): boolean
---@return pacile.BinnedFeature[]
local function filter(features, keeps)
  local kept = {}
  for _, feature in ipairs(features) do
    kept[#kept + 1] = keeps(feature) and feature or nil
  end
  return kept
end

---@param features pacile.BinnedFeature[]
---@param rows integer
---@return string
local function encode(features, rows)
  local function is_rare(feature)
    return feature.used < SPARSE_BELOW * rows
  end
  local lists, pieces = #filter(features, is_rare) >= FEWEST_SPARSE, {}
  for _, feature in ipairs(features) do
    local flags = (feature.cuts and 0 or CATEGORY) | (lists and is_rare(feature) and SPARSE or 0)
    pieces[#pieces + 1] = string.char(flags, #(feature.cuts or feature.columns))
    for _, column in ipairs(feature.columns) do
      pieces[#pieces + 1] = string.pack("<I4", column - 1)
    end
    pieces[#pieces + 1] = feature.cuts and string.pack("<" .. ("d"):rep(#feature.cuts), table.unpack(feature.cuts))
  end
  return table.concat(pieces)
end

---@class pacile.Bins
---@field bytes string
---@field binning pacile.Binning
---@field features integer
---@field slots integer the codes of all the features
---@field cells number the codes that a block stores for a typical row

---@param x pacile.Matrix its cells may be missing
---@param settings { bins: integer, runs?: table<integer, integer>, progress?: pacile.ProgressFunction } `runs` gives
---each indicator column the number of its category
---@param rng pacile.Rng
---@return pacile.Bins
function bins.fit(x, settings, rng)
  local sample, width, runs, features = quantiles.sample(x, rng), select(2, x:shape()), settings.runs or {}, {}
  for done, column in ipairs(sample.used) do
    report_progress(done % 16 == 0 and settings.progress or nil, "choosing bins", done, #sample.used)
    if runs[column] then
      add_category(features, sample, column, runs[column])
    else
      features[#features + 1] = numeric_feature(sample, column, settings.bins)
    end
  end
  local least, slots, cells = 1, 0, 0
  while #features > MOST_FEATURES do
    least = least * 1.25 + 1
    features = filter(features, function(feature)
      return feature.used >= least
    end)
  end
  for _, feature in ipairs(features) do
    slots = slots + 1 + (feature.cuts and #feature.cuts + 1 or #feature.columns)
    cells = cells + math.min(1, feature.used / (SPARSE_BELOW * sample.rows))
  end
  local bytes = encode(features, sample.rows)
  return {
    bytes = bytes,
    binning = core.trees.binning(bytes, width),
    features = #features,
    slots = slots,
    cells = cells,
  }
end

---@param fitted pacile.Bins
---@param x pacile.Matrix
---@param progress? pacile.ProgressFunction
---@return pacile.Block
function bins.block(fitted, x, progress)
  local block, rows, done = fitted.binning:block(x), x:shape(), 0
  while done < rows do
    report_progress(progress, "binning rows", done, rows)
    done = block:fill(x)
  end
  return block
end

return bins
