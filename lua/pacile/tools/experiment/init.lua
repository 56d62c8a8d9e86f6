-- Runs a function over a grid of settings and seeds, and keeps what it returns.
local check = require "pacile.support.check"
local core = require "pacile.core"
local files = require "pacile.support.files"
local journal = require "pacile.tools.experiment.journal"
local json = require "pacile.support.json"
local progress = require "pacile.support.progress"
local records = require "pacile.tools.experiment.records"

local experiment = {}

---@class pacile.ExperimentSettings
---@field grid? table<string, pacile.Cell[]> the values of each setting
---@field seeds? integer|integer[] a count, or the seeds themselves; 1 by default
---@field output? string a path, to which ".json", ".csv" and ".jsonl" are added
---@field resume? boolean whether the trials in OUTPUT.jsonl are taken as done; true by default
---@field progress? pacile.ProgressFunction is called after each trial

local VALIDATORS = {
  grid = check.default(records.named(check.list_of(records.CELL)), {}),
  seeds = check.default(check.either(check.count, check.list_of(check.seed)), 1),
  output = files.path,
  resume = check.default(check.boolean, true),
  progress = check.callback,
}
local RESULTS = records.named(records.CELL)

-- About what a record of a few cells takes.
local RECORD_BYTES = 300

---The names of the settings, with the seed last, their values, and the number of trials.
local function axes_of(given)
  if given.grid.seed then
    check.fail("experiment.run: give the seeds in the setting seeds, not in the grid")
  end
  local names, values = check.sorted_keys(given.grid), check.merge(given.grid)
  local seed_count = type(given.seeds) == "table" and #given.seeds or given.seeds
  local total = seed_count + 0.0
  for _, name in ipairs(names) do
    total = total * #values[name]
  end
  if total == 0 then
    check.fail("experiment.run: the seeds and each setting of the grid need at least one value")
  end
  core.check_memory(total * RECORD_BYTES, "the experiment's results")
  names[#names + 1], values.seed = "seed", {}
  for index = 1, seed_count do
    values.seed[index] = type(given.seeds) == "table" and given.seeds[index] or index
  end
  return names, values, math.tointeger(total)
end

local function settings_at(index, names, values)
  local settings, rest = {}, index - 1
  for position = #names, 1, -1 do
    local choices = values[names[position]]
    settings[names[position]], rest = choices[rest % #choices + 1], rest // #choices
  end
  return settings
end

local function run_trial(trial, settings)
  local results = check.value("experiment.run: the trial's result", trial(check.merge(settings)), RESULTS)
  for name in pairs(results) do
    if settings[name] ~= nil then
      check.fail("experiment.run: the trial's result %s has the name of a setting", check.show(name))
    end
  end
  return results
end

local function write_tables(output, list, names)
  local result_names = {}
  for _, record in ipairs(list) do
    result_names = check.merge(result_names, record)
  end
  local columns = table.move(names, 1, #names, 1, {})
  for _, name in ipairs(names) do
    result_names[name] = nil
  end
  for _, name in ipairs(check.sorted_keys(result_names)) do
    columns[#columns + 1] = name
  end
  local written, problem = files.write(output .. ".json", json.encode(list) .. "\n")
  if written then
    written, problem = files.write(output .. ".csv", records.to_csv(list, columns))
  end
  return written and list or nil, problem
end

---Calls `trial` with each combination of settings and seed. Each record holds the settings, seed and results.
---@param trial fun(settings: pacile.TrialRecord): pacile.TrialRecord
---@param settings? pacile.ExperimentSettings
---@return pacile.TrialRecord[]? records
---@return string? problem
function experiment.run(trial, settings)
  check.value("experiment.run: the trial", trial, check.callback)
  local given = check.settings("experiment.run", settings, VALIDATORS)
  local names, values, total = axes_of(given)
  local path = given.output and given.output .. ".jsonl"
  local finished, problem = {}, nil ---@type table?, string?
  if path then
    files.require_access("experiment.run with an output")
    finished, problem = (given.resume and journal.open or journal.clear)(path)
  end
  if not finished then
    return nil, problem
  end
  local list = {}
  for index = 1, total do
    local point = settings_at(index, names, values)
    local results = finished[json.encode(point)]
    if not results then
      results = run_trial(trial, point)
      problem = path and select(2, journal.append(path, point, results))
      if problem then
        return nil, problem
      end
    end
    list[index] = check.merge(results, point)
    progress(given.progress, "trials", index, total)
  end
  if path then
    return write_tables(given.output, list, names)
  end
  return list
end

local SUMMARY_VALIDATORS = { value = check.required(check.string), by = check.default(check.list_of(check.string), {}) }

local function describe(numbers)
  if #numbers == 0 then
    return { count = 0 }
  end
  local column = core.matrix.column(numbers)
  local mean = column:mean()
  local deviation = #numbers > 1 and (column - mean):norm() / math.sqrt(#numbers - 1) or 0
  return { count = #numbers, mean = mean, deviation = deviation, min = column:min(), max = column:max() }
end

---One record for each combination of the cells `by`, in their first order, with the count, mean, deviation,
---min and max of the cell `value`.
---@param list pacile.TrialRecord[]
---@param settings {value: string, by?: string[]}
---@return pacile.TrialRecord[]
function experiment.summarize(list, settings)
  local what = "experiment.summarize"
  list = check.value(what .. ": the records", list, records.LIST)
  local given = check.settings(what, settings, SUMMARY_VALIDATORS)
  records.check_name(what, list, given.value)
  for _, name in ipairs(given.by) do
    records.check_name(what, list, name)
    if describe({ 0 })[name] then
      check.fail("%s can't group by %s, which names one of its own results", what, check.show(name))
    end
  end
  local groups, by_key = {}, {}
  for _, record in ipairs(list) do
    local cells = {}
    for _, name in ipairs(given.by) do
      cells[name] = record[name]
    end
    local key = json.encode(cells)
    if not by_key[key] then
      by_key[key] = { cells = cells, numbers = {} }
      groups[#groups + 1] = by_key[key]
    end
    if record[given.value] ~= nil then
      table.insert(by_key[key].numbers, check.value(what .. ": " .. given.value, record[given.value], check.number))
    end
  end
  for index, group in ipairs(groups) do
    groups[index] = check.merge(group.cells, describe(group.numbers))
  end
  return groups
end

---A `progress` function that keeps one line of the standard error up to date.
---@param state pacile.Progress
function experiment.show_progress(state)
  files.require_access("experiment.show_progress")
  local total = state.total and (" of %d"):format(state.total) or ""
  io.stderr:write(("\r%s: %d%s"):format(state.stage, state.done, total), state.done == state.total and "\n" or "")
end

return experiment
