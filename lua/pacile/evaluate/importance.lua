-- model:importance: how much the loss rises when one source column is shuffled among the rows.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local report_progress = require "pacile.support.progress"

local VALIDATORS = { repeats = check.default(check.count, 3), seed = check.seed, progress = check.callback }

---@class pacile.Importance
---@field name string the source column
---@field importance number the mean rise in the loss
---@field std number its standard deviation across the shuffles

---@class pacile.SourceColumn
---@field name string
---@field shuffle? fun(parts: pacile.DataParts, order: integer[]) nil if that would change nothing

---A category's indicators move together.
---@param first integer
---@param count integer
---@return fun(parts: pacile.DataParts, order: integer[])
local function shuffle_features(first, count)
  return function(parts, order)
    local width, own, places = select(2, parts.x:shape()), {}, {}
    for column = 1, width do
      places[column] = column
    end
    for offset = 1, count do
      own[offset], places[first + offset - 1] = first + offset - 1, width + offset
    end
    parts.x = core.matrix.join({ parts.x, parts.x:select_columns(own):select_rows(order) }):select_columns(places)
  end
end

---@param kind string
---@param place integer
---@return fun(parts: pacile.DataParts, order: integer[])
local function shuffle_inputs(kind, place)
  return function(parts, order)
    parts.inputs = inputs.map(parts.inputs, function(column, name, index)
      return name == kind and index == place and batch.select(column, order) or column
    end)
  end
end

---@param data pacile.Data
---@return pacile.SourceColumn[]
local function source_columns(data)
  local schema, columns, has_missing = dataset.schema(data), {}, core.matrix.check_cells(data.x, "x", true) > 0
  local counts = select(3, core.features.summarize(data.x))
  for _, name, first, categories in layout.features(schema) do
    local varies = categories or has_missing or counts:get(1, first) > 0
    columns[#columns + 1] = { name = name, shuffle = varies and shuffle_features(first, categories
      and #categories.values or 1) or nil }
  end
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    if not kind.column_names then
      check.fail("model:importance can't shuffle %s among the rows", kind.fields[1])
    end
    for place, name in ipairs(kind.column_names(schema)) do
      columns[#columns + 1] = { name = name, shuffle = shuffle_inputs(kind.name, place) }
    end
  end
  return columns
end

---How much the loss rises when each source column is shuffled, 3 times by default, with the largest rise first. Use
---rows that the model did not learn from.
---@param given pacile.Model
---@param data pacile.Data rows that it did not learn from
---@param options? { repeats?: integer, seed?: integer, progress?: pacile.ProgressFunction }
---@return pacile.Importance[] the most important first
return function(given, data, options)
  local state, settings = model.state(given), check.settings("model:importance", options, VALIDATORS)
  local aligned, rng = predict.examples(state, data), core.rng.new(settings.seed)
  local columns, risk, results, places = source_columns(aligned), predict.losses(state, aligned):mean(), {}, {}
  for index, column in ipairs(columns) do
    local rises = core.matrix.zeros(settings.repeats, 1)
    for trial = 1, column.shuffle and settings.repeats or 0 do
      report_progress(settings.progress, "shuffling columns", index - 1, #columns)
      local parts = dataset.parts(aligned)
      column.shuffle(parts, rng:permutation(aligned:size()))
      rises:set(trial, 1, predict.losses(state, dataset.wrap(parts)):mean() - risk)
    end
    local std = (rises - rises:mean()):norm() / math.sqrt(math.max(1, settings.repeats - 1))
    results[index] = { name = column.name, importance = rises:mean(), std = std }
    places[results[index]] = index
  end
  table.sort(results, function(a, b)
    return a.importance > b.importance or a.importance == b.importance and places[a] < places[b]
  end)
  return results
end
