-- Seeded splits of a data set's rows: in two, or into folds.
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local folds = require "pacile.data.folds"
local groups = require "pacile.data.groups"
local stratify = require "pacile.evaluate.split.stratify"
local units = require "pacile.data.units"

---Makes `count` folds, each with a share of the rows as its test rows.
---@alias pacile.MakeFolds fun(data: pacile.Data, count: integer, share: number, settings: table): pacile.Fold[]

---@param rows pacile.Units
---@param count integer
---@param share? number
---@param seed integer
---@return pacile.Fold[]
local function partition(rows, count, share, seed)
  local list = folds.list(folds.partition(rows, { count = count, share = share }, core.rng.new(seed)))
  if #list < count then
    check.fail("%d parts need at least as many groups, not %d", math.max(count, 2), #groups.members(rows.groups))
  end
  for _, fold in ipairs(list) do
    table.sort(fold.train)
    table.sort(fold.test)
  end
  return list
end

---@type pacile.MakeFolds
local function at_random(data, count, share, settings)
  return partition({ rows = data:size() }, count, share, settings.seed)
end

---@type pacile.MakeFolds
local function by_group(data, count, share, settings)
  local names = settings.groups == "duplicates" and core.digest.first_copies(digest.rows(data)):column(1)
    or units.as_set(data, settings).groups
    or check.fail("a grouped split needs the setting groups, or a data set that has them")
  return partition({ rows = data:size(), groups = names }, count, share, settings.seed)
end

---@type pacile.MakeFolds
local function by_answer(data, count, share, settings)
  local rows, sizes, list = data:size(), {}, {}
  for part = 1, math.max(count, 2) do
    local held = math.floor(share * rows + 0.5)
    sizes[part] = count > 1 and (rows + count - part) // count or part == 1 and rows - held or held
  end
  local part_of = stratify(data, sizes, core.rng.new(settings.seed))
  for part = 1, count do
    list[part] = { train = {}, test = {} }
    for row, own in ipairs(part_of) do
      table.insert(own == (count > 1 and part or 2) and list[part].test or list[part].train, row)
    end
  end
  return list
end

---@class pacile.SplitMethod
---@field make pacile.MakeFolds
---@field accept fun(data: any, what: string): pacile.Data
---@field validators table<string, pacile.Validator>

---@param name string
---@param method pacile.SplitMethod
---@return fun(data: pacile.Data, settings?: table): pacile.Data, pacile.Data, pacile.Fold
local function in_two(name, method)
  local validators = check.merge(method.validators,
    { seed = check.seed, test_share = check.default(check.probability, 0.25) })
  return function(given, options)
    local settings = check.settings("pacile.split." .. name, options, validators)
    local data = method.accept(given, "the data")
    local rows = data:size()
    if rows < 2 then
      check.fail("a split needs at least 2 rows")
    end
    local held = math.min(math.max(math.floor(settings.test_share * rows + 0.5), 1), rows - 1)
    local fold = method.make(data, 1, held / rows, settings)[1]
    return data:select(fold.train), data:select(fold.test), fold
  end
end

---@param name string
---@param method pacile.SplitMethod
---@return fun(data: pacile.Data, settings?: table): pacile.Fold[]
local function in_folds(name, method)
  local validators = check.merge(method.validators, { seed = check.seed, k = check.default(check.whole(2), 5) })
  return function(given, options)
    local settings = check.settings("pacile.split." .. name, options, validators)
    local data = method.accept(given, "the data")
    local rows, k = data:size(), settings.k
    if rows < k then
      check.fail("%d folds need at least as many rows, not %d", k, rows)
    end
    core.check_memory(16.0 * rows * k, ("%d folds of %d rows"):format(k, rows))
    return method.make(data, k, 1 / k, settings)
  end
end

local RANDOM = { make = at_random, accept = dataset.from, validators = {} }
local STRATIFIED = { make = by_answer, accept = dataset.check, validators = {} }
local GROUPED = { make = by_group, accept = dataset.from, validators = { groups = units.validators.groups } }

local HELD_OUT = check.merge(units.validators,
  { seed = check.seed, test_share = check.default(check.probability, 0.25) })

---@class pacile.HeldOutOptions: pacile.UnitOptions
---@field test_share? number of the rows, groups or period; 0.25 by default
---@field seed? integer fixes the split; 1 by default

---The split that `certify` makes. It is safe on a sorted file, keeps groups whole, and with time holds out the latest
---rows. If the rows have copies, the test rows are one of each set that the training rows lack.
---@param given pacile.Data
---@param options? pacile.HeldOutOptions
---@return pacile.Data train
---@return pacile.Data test
---@return pacile.Fold
local function held_out(given, options)
  local settings = check.settings("pacile.split.held_out", options, HELD_OUT)
  local data = units.as_set(dataset.from(given, "the data"), settings)
  local rows = batches.of(data)
  local parted, whole = copies.split(rows, settings, function()
    return 1 - settings.test_share
  end), rows.whole --[[@as pacile.Batch]]
  local fold = { train = copies.training(parted, whole), test = parted.split:held_out(whole) }
  fold.test = parted.originals and parted.originals.measured(whole) or fold.test
  if not (fold.train[1] and fold.test[1]) then
    check.fail("there are too few different rows to split")
  end
  return data:select(fold.train), data:select(fold.test), fold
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
