-- The columns that hold another model's outputs, and the one that names subgroups. They are read as features.
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"

local given = {}

local MOST_FRACTIONAL_CLASSES = 20

---Whether the options name any outputs.
---@param settings table<string, any>
---@return boolean
function given.are_named(settings)
  return (settings.predicted or settings.score or settings.row_loss) ~= nil
end

---A column of classes may yet prove to be a quantity, and then so are its predictions.
---@param reading pacile.Reading
---@param column pacile.Column
---@return boolean
local function looks_like_quantity(reading, column)
  local seen, count, has_fraction = {}, 0, false
  for _, cell in ipairs(reading.answers.columns[1].tally and reading.header.sample(column) or {}) do
    local value = reading.numbers:peek(spelling.clean(cell))
    count, has_fraction = count + (value and not seen[value] and 1 or 0), has_fraction or (value or 0) % 1 ~= 0
    seen[value or false] = true
  end
  return has_fraction and count > MOST_FRACTIONAL_CLASSES
end

---Nothing is learnt from the columns beside given outputs, so one that mixes numbers and words is just text.
---@param reading pacile.Reading
---@param column pacile.Column
---@return boolean
function given.is_idle_mixture(reading, column)
  if not given.are_named(reading.settings) then
    return false
  end
  local is_marker, kinds = markers.test(reading.settings), {}
  for _, written in ipairs(reading.header.sample(column)) do
    local cell = spelling.clean(written)
    kinds[(cell == "" or is_marker(cell)) and "missing" or numbers.is_number(cell) and "number" or "word"] = true
  end
  return kinds.number and kinds.word or false
end

---Says how those columns are read, once the answers are known.
---@param reading pacile.Reading
---@param candidates pacile.Column[] for features
function given.prepare(reading, candidates)
  local settings, answers, is_candidate = reading.settings, reading.answers, layout.positions(candidates)
  for _, name in ipairs(reading.like and (reading.like.given or {}).predicted or {}) do
    local column = reading.find(name) or {}
    column.role = "predicted"
  end
  if not (given.are_named(settings) or settings.by) then
    return
  elseif not (reading.header.named and reading.header.sample) then
    reading.source:refuse(nil, "predicted, score, row_loss and by need a table with named columns")
  elseif reading.like then
    return (reading.like.given or not given.are_named(settings))
      or reading.source:refuse(nil, "predicted, score and row_loss do not go with a model that has features of its own")
  elseif not answers then
    reading.source:refuse(nil, "name the true answers too, with target, quantity, labels or tags")
  end
  for option, keys in next, { predicted = settings.predicted, score = settings.score, by = { settings.by } } do
    for _, key in ipairs(keys) do
      local column = roles.column(reading, option, key)
      if option == "by" and column.is_answer and answers.form == "target" then
        column.tally = nil
      elseif not is_candidate[column] or column.role then
        reading.source:refuse({ column = column }, "this column has another use, or is ignored, so it can't be in %s",
          option)
      elseif option == "predicted" and answers.form == "tags" then
        column.is_list = true
      else
        column.categorical = option == "by"
          or option == "predicted" and answers.form == "target" and not looks_like_quantity(reading, column) or nil
      end
      column.role = option
    end
  end
end

---@param reading pacile.Reading
---@param option string
---@return string[]?
local function names_in(reading, option)
  local names = {}
  for index, key in ipairs(reading.settings[option] or {}) do
    names[index] = roles.column(reading, option, key).name
  end
  return names[1] and names
end

---Gives the predicted classes or tags that no row truly has a place among the answers.
---@param reading pacile.Reading
---@param schema pacile.Schema
---@param values string[]
local function add_answers(reading, schema, values)
  local field = schema.classes and "classes" or "labels"
  local names, find = check.merge(schema[field]), spelling.finder(schema[field], not schema.classes)
  for _, value in ipairs(values) do
    if not find(value) and reading.settings.order then
      reading.source:refuse(nil, "the prediction %s is not in order, which must list every class", check.show(value))
    end
    names[#names + 1] = not find(value) and value or nil
  end
  if schema.classes and #names == #values + #schema.classes then
    reading.source:refuse(nil, "no prediction is spelt as a class is: one is %s, and a class is %s",
      check.show(values[1]), check.show(names[1]))
  end
  schema[field] = (schema.sorted_classes or schema.tags) and layout.sort_answers(names) or names
  schema.outputs = schema.classes and 1 or #names
end

---@param reading pacile.Reading
---@param schema pacile.Schema
local function settle_outputs(reading, schema)
  local own, sources, are_names = schema.given or {}, {}, (schema.classes or schema.tags) ~= nil
  for _, source in ipairs(layout.sources(schema)) do
    sources[source.name] = source
  end
  if own.predicted and #own.predicted ~= (are_names and 1 or schema.outputs) then
    reading.source:refuse(nil, "predicted names %d columns, but the answers are in %d", #own.predicted,
      are_names and 1 or schema.outputs)
  end
  for _, option in ipairs { "predicted", "score" } do
    for _, name in ipairs(own[option] or {}) do
      local source, wants_names = sources[name], option == "predicted" and are_names
      if not source or (source.categories ~= nil) ~= wants_names then
        reading.source:refuse({ column = reading.find(name) }, "%s must hold %s%s", option,
          wants_names and "classes or tags, as the answers do" or "numbers",
          source and option == "predicted" and "; name the answers in quantity, or list both in categorical" or "")
      elseif wants_names then
        add_answers(reading, schema, source.categories.values)
      elseif reading.find(name).missing_line then
        reading.source:warn({ column = reading.find(name), line = reading.find(name).missing_line },
          "the cell is missing, and a row that has an answer needs it")
      end
    end
  end
end

---Adds those columns to a schema that has its features and answers.
---@param reading pacile.Reading
---@param schema pacile.Schema
---@return pacile.Schema schema
function given.describe(reading, schema)
  local settings, like = reading.settings, reading.like
  schema.by = settings.by and roles.column(reading, "by", settings.by).name or like and like.by
  schema.by_only = like and like.by_only or not (like or given.are_named(settings)) and settings.by
    and roles.listed(reading, "ignore")[roles.column(reading, "by", settings.by)] and schema.by or nil
  schema.given = like and like.given
  if not like and given.are_named(settings) then
    schema.left_out, schema.given = nil, { predicted = names_in(reading, "predicted"),
      score = names_in(reading, "score"), row_loss = settings.row_loss and schema.labels[1] }
    settle_outputs(reading, schema)
  end
  return schema
end

return given
