-- Usage: tree_work.lua FOLDER ROW
-- pacile's side of the benchmark's rows on trees. Every eleventh row is held out, and the answer is its log loss.
local json = require "pacile.support.json"
local layout = require "pacile.data.layout"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local schema = require "pacile.data.schema"
local scratch = require "tests.support.scratch"
local table_sets = require "tests.bench.table_sets"

local folder, set, job = arg[1], arg[2]:match("^trees_(%l+)_?(.*)$")

-- LightGBM's defaults.
local learner = pacile.learner.trees { rounds = 100, leaves = 31, bins = 255, rate = 0.1, least_rows = 20, penalty = 0,
  feature_share = 1, together = false }

local function split()
  local data = set == "million" and table_sets.generated(1100000, 28) or table_sets.read(set)
  for _, name in ipairs(set == "million" and { "x", "y" } or {}) do
    scratch.write(("%s/million_%s.bin"):format(folder, name), data[name]:pack())
  end
  local learnt, held = {}, {}
  for row = 1, data:size() do
    table.insert(row % 11 == 0 and held or learnt, row)
  end
  return data:select(learnt), data:select(held)
end

local function log_loss(model, data)
  local chances, sum = model:scores(data), 0
  for row, class in ipairs(data.y:column(1)) do
    sum = sum - math.log(chances:get(row, class))
  end
  return sum / data:size()
end

-- The file's own columns, as a host has them, in place of an indicator for each category.
local function by_name(data)
  local rows = {}
  for index = 1, 1000 do
    local cells, row = data.x:row(index), {}
    for _, name, first, categories in layout.features(schema.of(data)) do
      row[name] = not categories and cells[first] or nil
      for place, value in ipairs(categories and categories.values or {}) do
        row[name] = cells[first + place - 1] == 1 and value or row[name]
      end
    end
    rows[index] = row
  end
  return rows
end

-- Doubles side by side, as LightGBM's C call gets them.
local function as_matrices(data)
  local rows = {}
  for index = 1, 1000 do
    rows[index] = data.x:select_rows { index }:to_dense()
  end
  return rows
end

local function as_lists(data)
  return data.x:to_table()
end

local ROWS_OF_JOB = { row = as_lists, row_c = as_lists, named_c = by_name, matrix_c = as_matrices }

local learnt, held = split()
measure.reset_peak()
local start = measure.seconds()
local model = learner:fit(learnt)
local seconds = measure.seconds() - start
if job ~= "" then
  local rows = ROWS_OF_JOB[job](held)
  seconds = measure.time(function()
    for row = 1, 1000 do
      model:predict_one(rows[row])
    end
  end)
elseif set ~= "million" then
  seconds = measure.time(function()
    return learner:fit(learnt)
  end)
end
print(json.encode { seconds = seconds, megabytes = (measure.memory()), answer = { log_loss(model, held) } })
