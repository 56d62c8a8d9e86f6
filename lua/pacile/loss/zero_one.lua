-- 1 unless the whole label set is right.
local check = require "pacile.support.check"
local core = require "pacile.core"
local native = require "pacile.loss.native"
local protocol = require "pacile.loss.protocol"
local unseen = require "pacile.loss.unseen"

local MOST_LABELS_FOR_ALL_SETS = 12

local zero_one = {
  name = "zero_one",
  from_data = native.width_as("labels"),
  flags = { outputs = 'zero_one: choose among "all" label sets, or those "seen" in training' },
}

---The distinct rows of a matrix of label sets, in lexicographic order.
---@param sets pacile.Matrix
---@return integer[][]
local function distinct_sets(sets)
  local rows, labels = sets:shape()
  local bytes, met, by_digits = sets:pack(), {}, {}
  for row = 1, rows do
    local key = bytes:sub((row - 1) * labels * 8 + 1, row * labels * 8)
    if not met[key] then
      local set = core.loss.row(sets, row)
      met[key], by_digits[table.concat(set)] = true, set
    end
  end
  local list = {}
  for index, digits in ipairs(check.sorted_keys(by_digits)) do
    list[index] = by_digits[digits]
  end
  return list
end

zero_one.validators = {
  labels = native.size,
  outputs = check.either(check.one_of("all", "seen"), check.matrix),
}

---@param kind string
---@param labels integer
---@param sets pacile.Rows?
---@param dimension integer
---@return table
local function over(kind, labels, sets, dimension)
  return native.define(kind, labels, sets, {
    title = "subset 0-1 loss",
    output = "labels",
    dimension = dimension,
    c_delta = math.sqrt(dimension - 1),
    binary = true,
    with_unseen = unseen.is_wrong,
  })
end

---@param labels integer
---@param sets pacile.Rows
---@return table
local function over_listed(labels, sets)
  sets = core.matrix.from(sets, "y")
  if sets:shape() == 0 then
    check.fail("pacile.loss.zero_one needs at least one label set to choose from")
  end
  core.loss.functions("hamming", labels).check(sets)
  local list = distinct_sets(sets)
  local definition = over("listed_sets", labels, list, #list + 1)
  definition.name, definition.settings = zero_one.name, { labels = labels, outputs = list }
  return definition
end

local function refuse()
  check.fail("zero_one over the sets seen has no embedding until a learner has shown it answers; "
    .. 'use the fitted model\'s loss, or set outputs to "all" or to a list of label sets')
end

---It checks answers and gives values, which need no list of sets.
---@param labels integer
---@return table
local function over_seen(labels)
  local definition = over("listed_sets", labels, core.matrix.zeros(1, labels), 2)
  definition.dimension, definition.c_delta = nil, nil
  for _, name in ipairs { "embed", "embed_output", "coordinates", "decode", "label_scores" } do
    definition[name] = refuse
  end
  function definition.adapts_to(saved)
    return saved.labels == labels and type(saved.outputs) == "table"
  end
  function definition.adapt(y)
    return protocol.new(over_listed(labels, y))
  end
  return definition
end

function zero_one.define(settings)
  local labels = settings.labels
  if core.matrix.is_matrix(settings.outputs) then
    return over_listed(labels, settings.outputs --[[@as pacile.Matrix]])
  end
  settings.outputs = settings.outputs or labels <= MOST_LABELS_FOR_ALL_SETS and "all" or "seen"
  if settings.outputs == "all" then
    local whose = ('zero_one over all 2^%d label sets (outputs = "seen" needs far less)'):format(labels)
    return over("all_sets", labels, nil, protocol.check_dimension(2 ^ labels, whose))
  end
  return over_seen(labels)
end

return zero_one
