-- Seeded splits of a data set's rows: in two, or into folds.
local check = require "pacile.support.check"
local core = require "pacile.core"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local row_groups = require "pacile.data.groups"
local stratify = require "pacile.evaluate.split.stratify"

---Gives each row a part, aiming at the given sizes.
---@alias pacile.Assign fun(data: pacile.Data, sizes: integer[], rng: pacile.Rng, settings: table): integer[]

---@type pacile.Assign
local function shuffle(data, sizes, rng)
  local order, part_of, placed = rng:permutation(data:size()), {}, 0
  for part, size in ipairs(sizes) do
    for index = placed + 1, placed + size do
      part_of[order[index]] = part
    end
    placed = placed + size
  end
  return part_of
end

---Takes the groups in random order, each to the part that is least full. No part stays empty.
---@type pacile.Assign
local function keep_groups(data, sizes, rng, settings)
  local names = cut.grouped(data, settings.groups).groups
    or check.fail("a grouped split needs the setting groups, or a data set that has them")
  local groups = row_groups.members(names --[[@as pacile.Groups]])
  if #groups < #sizes then
    check.fail("%d parts need at least as many groups, not %d", #sizes, #groups)
  end
  local part_of, filled = {}, {}
  for _, index in ipairs(rng:permutation(#groups)) do
    local emptiest = 1
    for part, size in ipairs(sizes) do
      emptiest = (filled[part] or 0) * sizes[emptiest] < (filled[emptiest] or 0) * size and part or emptiest
    end
    filled[emptiest] = (filled[emptiest] or 0) + #groups[index]
    for _, row in ipairs(groups[index]) do
      part_of[row] = emptiest
    end
  end
  return part_of
end

---@param part_of integer[]
---@param part integer
---@return pacile.Fold
local function holding_out(part_of, part)
  local fold = { train = {}, test = {} }
  for row, own in ipairs(part_of) do
    table.insert(own == part and fold.test or fold.train, row)
  end
  return fold
end

---@class pacile.SplitMethod
---@field assign pacile.Assign
---@field accept fun(data: any, what: string): pacile.Data
---@field rules table<string, pacile.Rule>

---@param name string
---@param method pacile.SplitMethod
---@return fun(data: pacile.Data, settings?: table): pacile.Data, pacile.Data, pacile.Fold
local function in_two(name, method)
  local rules = check.rules(method.rules, { seed = check.seed, test_share = check.default(check.probability, 0.25) })
  return function(given, options)
    local settings = check.settings("pacile.split." .. name, options, rules)
    local data = method.accept(given, "the data")
    local rows = data:size()
    if rows < 2 then
      check.fail("a split needs at least 2 rows")
    end
    local held = math.min(math.max(math.floor(settings.test_share * rows + 0.5), 1), rows - 1)
    local fold = holding_out(method.assign(data, { rows - held, held }, core.rng.new(settings.seed), settings), 2)
    return data:select(fold.train), data:select(fold.test), fold
  end
end

---@param name string
---@param method pacile.SplitMethod
---@return fun(data: pacile.Data, settings?: table): pacile.Fold[]
local function in_folds(name, method)
  local rules = check.rules(method.rules, { seed = check.seed, k = check.default(check.whole(2), 5) })
  return function(given, options)
    local settings = check.settings("pacile.split." .. name, options, rules)
    local data = method.accept(given, "the data")
    local rows, k = data:size(), settings.k
    if rows < k then
      check.fail("%d folds need at least as many rows, not %d", k, rows)
    end
    core.check_room(16.0 * rows * k, ("%d folds of %d rows"):format(k, rows))
    local sizes, folds = {}, {}
    for part = 1, k do
      sizes[part] = (rows + k - part) // k
    end
    local part_of = method.assign(data, sizes, core.rng.new(settings.seed), settings)
    for part = 1, k do
      folds[part] = holding_out(part_of, part)
    end
    return folds
  end
end

local RANDOM = { assign = shuffle, accept = dataset.from, rules = {} }
local STRATIFIED = { assign = stratify, accept = dataset.check, rules = {} }
local GROUPED = {
  assign = keep_groups,
  accept = dataset.from,
  rules = { groups = cut.groups },
}

local HELD_OUT = { seed = check.seed, test_share = check.default(check.probability, 0.25), groups = cut.groups }

---The split that `certify` makes, which is safe on a sorted file and keeps groups whole.
---@param given pacile.Data
---@param options? { test_share?: number, seed?: integer, groups?: pacile.Groups|"duplicates" }
---@return pacile.Data train
---@return pacile.Data test
---@return pacile.Fold
local function held_out(given, options)
  local settings = check.settings("pacile.split.held_out", options, HELD_OUT)
  local data = cut.grouped(dataset.from(given, "the data"), settings.groups)
  local rows = cut.new(data, settings.seed, function(count)
    return math.max(1, math.floor(count * (1 - settings.test_share) + 0.5))
  end)
  table.sort(rows.first)
  table.sort(rows.held)
  return data:select(rows.first), data:select(rows.held), { train = rows.first, test = rows.held }
end

return {
  held_out = held_out,
  random = in_two("random", RANDOM),
  stratified = in_two("stratified", STRATIFIED),
  grouped = in_two("grouped", GROUPED),
  random_folds = in_folds("random_folds", RANDOM),
  stratified_folds = in_folds("stratified_folds", STRATIFIED),
  grouped_folds = in_folds("grouped_folds", GROUPED),
}
