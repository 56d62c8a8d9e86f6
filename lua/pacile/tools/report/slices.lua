-- Finds where a model is weakest. A slice is the rows that share a category, a range of one column, or a length.
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local ranked = require "pacile.tools.report.ranked"
local report_progress = require "pacile.support.progress"

local MOST_SHOWN, MOST_OF_A_COLUMN, LEAST_ROWS, RANGES, MOST_CELLS = 8, 3, 20, 5, 2e7
-- A slice counts by what is left of its loss after this many standard errors, so that luck seldom puts one first.
local ERRORS = 3

---@class pacile.Slice
---@field name string
---@field rows integer
---@field sum number of their losses

---@param value number
---@return string
local function exactly(value)
  return core.format_number(value + 0.0, "g", 12)
end

---Ranges with about equal counts of rows, and the rows with no value.
---@param name string
---@param values number[]
---@param losses number[]
---@return pacile.Slice[]
local function by_range(name, values, losses)
  local sorted, slices = {}, {}
  for _, value in ipairs(values) do
    sorted[#sorted + 1] = value == value and value or nil
  end
  table.sort(sorted)
  local first = 1
  while first <= #sorted do
    local last = math.min(#sorted, first + (#sorted - 1) // RANGES)
    local high = sorted[last]
    -- A value that fills a range by itself, as a zero often does, is not mixed with others.
    local is_common = high ~= sorted[first] and sorted[last + #sorted // RANGES] == high
    while is_common and sorted[last] == high do
      last = last - 1
    end
    while sorted[last + 1] == sorted[last] do
      last = last + 1
    end
    slices[#slices + 1] = { high = sorted[last], rows = 0, sum = 0, name = ("%s is %s%s"):format(name,
      exactly(sorted[first]), sorted[last] > sorted[first] and " to " .. exactly(sorted[last]) or "") }
    first = last + 1
  end
  slices[#slices + 1] = { name = name .. " is missing", rows = 0, sum = 0 }
  for row, value in ipairs(values) do
    local place = value == value and 1 or #slices
    while place < #slices and value > slices[place].high do
      place = place + 1
    end
    slices[place].rows, slices[place].sum = slices[place].rows + 1, slices[place].sum + losses[row]
  end
  return slices
end

---@param name string
---@param values string[]
---@param indicators pacile.Matrix
---@param losses number[]
---@return pacile.Slice[]
local function by_category(name, values, indicators, losses)
  local present = core.features.fill_missing(indicators, core.matrix.zeros(1, #values))
  local counts, sums, slices = present:column_sums():row(1), (present:transpose() * core.matrix.column(losses)), {}
  for index, value in ipairs(values) do
    slices[index] = { name = ("%s is %s"):format(name, value), rows = math.floor(counts[index]),
      sum = sums:get(index, 1) }
  end
  return slices
end

---@param data pacile.Data
---@param losses number[]
---@param each fun(slices: pacile.Slice[]) gets those of one column
local function each_column(data, losses, each)
  local schema, raw = dataset.schema(data), dataset.raw(data)
  for column, name, first, categories in layout.features(schema) do
    if column > 1 + MOST_CELLS / #losses then
      break
    end
    local own = {}
    for offset = 1, categories and #categories.values or 0 do
      own[offset] = first + offset - 1
    end
    each(own[1] and by_category(name, categories.values, data.x:select_columns(own), losses)
      or categories and {} or by_range(name, data.x:column(first), losses))
  end
  local kind = inputs.of(schema)
  for place, column in ipairs(raw[kind.name] or {}) do
    local lengths = {}
    for row, entry in ipairs(column) do
      lengths[row] = kind.length(entry)
    end
    each(by_range("the number of " .. kind.counted(schema, place), lengths, losses))
  end
end

---The slices whose loss is most clearly above the mean.
---@param data pacile.Data
---@param losses number[] each row's
---@param progress? pacile.ProgressFunction
---@return pacile.Slice[] the worst first
return function(data, losses, progress)
  local all = core.matrix.column(losses)
  local mean, found, done = all:mean(), {}, 0
  local deviation = (all - mean):norm() / math.sqrt(#losses)
  local function excess(slice)
    return slice.rows >= LEAST_ROWS and slice.sum / slice.rows - mean - ERRORS * deviation / math.sqrt(slice.rows) or 0
  end
  each_column(data, losses, function(slices)
    done = done + 1
    report_progress(progress, "slicing the rows", done)
    for _, slice in ipairs(ranked(slices, MOST_OF_A_COLUMN, excess)) do
      found[#found + 1] = excess(slice) > 1e-9 * math.abs(mean) and slice or nil
    end
  end)
  return ranked(ranked(found, MOST_SHOWN, excess), MOST_SHOWN, function(slice)
    return slice.sum / slice.rows
  end)
end
