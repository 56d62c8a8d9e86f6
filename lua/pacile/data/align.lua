-- Matches the columns of a data set to a schema, and joins data sets.
local answers = require "pacile.answers"
local check = require "pacile.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local layout = require "pacile.data.layout"
local pieces = require "pacile.data.pieces"
local words = require "pacile.data.words"

local align = {}

local ADVICE = "; read the file with the option like"

local function rearranged(matrix, list, columns)
  local only, _, present = list[1], matrix:shape()
  if #list == 1 and only.from == 1 and only.to == 1 and only.count == columns and present == columns then
    return matrix
  end
  return core.read.assemble({ matrix }, pieces.sorted(list), columns, matrix:is_sparse())
end

local function add_indicators(list, wanted, to, present, from)
  local find, taken = words.finder(wanted.values), {}
  for offset, value in ipairs(present.values) do
    local place = find(value)
    if place and not taken[place] then
      taken[place] = true
      pieces.add_column(list, from + offset - 1, to + place - 1)
    end
  end
end

---Pairs source features by name, or by position when either side has no names.
local function matched_pieces(wanted, present)
  local by_name, sources, list = wanted.names and present.names, {}, {}
  for column, name, first, categories in layout.features(present) do
    sources[by_name and name or column] = { first = first, categories = categories }
  end
  for column, name, first, categories in layout.features(wanted) do
    local source = sources[by_name and name or column]
    if not source then
      check.fail("the data has no feature %s%s", check.show(name), ADVICE)
    elseif (categories == nil) ~= (source.categories == nil) then
      check.fail("the feature %s must hold %s%s", check.show(name), categories and "categories" or "numbers", ADVICE)
    elseif categories then
      add_indicators(list, categories, first, source.categories, source.first)
    else
      pieces.add_column(list, source.first, first)
    end
  end
  return list
end

---The schema with each indicator as a feature of its own.
local function flattened(schema)
  return { width = layout.x_columns(schema), names = layout.feature_names(schema), categories = {} }
end

---Whether one side has indicators such as "colour=red" as plain columns, as when it was made from another's names.
local function holds_indicators(plain, other)
  local first = #plain.categories == 0 and other.categories[1]
  return first and plain.names and other.names and not layout.positions(plain.names)[other.names[first.column]]
end

local function feature_pieces(wanted, present)
  if wanted.base and present.base then
    local first = math.max(wanted.base, present.base)
    local count = math.min(wanted.base + wanted.width, present.base + present.width) - first
    return { count > 0 and { from = first - present.base + 1, to = first - wanted.base + 1, count = count } or nil }
  end
  if holds_indicators(wanted, present) or holds_indicators(present, wanted) then
    return matched_pieces(flattened(wanted), flattened(present))
  end
  local both_categorical = #wanted.categories > 0 and #present.categories > 0 and wanted.width == present.width
  local same = wanted.names == present.names and wanted.categories == present.categories
  if not same and ((wanted.names and present.names) or both_categorical) then
    return matched_pieces(wanted, present)
  end
  local columns = layout.x_columns(wanted)
  if layout.x_columns(present) ~= columns then
    check.fail("the data has %d features, where %d are expected", layout.x_columns(present), columns)
  end
  return { { from = 1, to = 1, count = columns } }
end

local function aligned_classes(y, wanted, present)
  local find, classes = words.finder(wanted), y:column(1)
  for row, class in ipairs(classes) do
    local name = present[class] or class
    classes[row] = present[class] and find(name)
      or check.fail("row %d has the unknown class %s", row, check.show(name))
  end
  return core.matrix.column(classes)
end

local function aligned_answers(y, wanted, present)
  if y == nil or type(y) == "table" or wanted.outputs == 0 then
    return y
  elseif wanted.classes and present.classes then
    return wanted.classes == present.classes and y or aligned_classes(y, wanted.classes, present.classes)
  elseif not (wanted.labels and present.labels) or wanted.classes or present.classes then
    if wanted.outputs ~= present.outputs then
      check.fail("the data has %d label columns, where %d are expected", present.outputs, wanted.outputs)
    end
    return y
  end
  local sources, list = layout.positions(present.labels), {}
  for index, name in ipairs(wanted.labels) do
    if sources[name] then
      pieces.add_column(list, sources[name], index)
    elseif not present.tags then -- a tag that no row lists is absent from every row
      check.fail("the data has no label %s", check.show(name))
    end
  end
  return rearranged(y, list, wanted.outputs)
end

---A data set with the columns, categories, labels and classes of the schema. Raises if they can't be matched.
---@param schema pacile.Schema
---@param value any a data set, or a table with x and perhaps y
---@return pacile.Data
function align.to(schema, value)
  local data = dataset.from(value, "the data")
  local present = dataset.schema(data)
  local x = rearranged(data.x, feature_pieces(schema, present), layout.x_columns(schema))
  return dataset.wrap(x, aligned_answers(data.y, schema, present), schema, data.warnings)
end

---The first list, then what only the second has. The first list itself if that is nothing.
local function union(first, second)
  local find, all = words.finder(first), table.move(first, 1, #first, 1, {})
  for _, value in ipairs(second) do
    all[#all + 1] = not find(value) and value or nil
  end
  return #all == #first and first or all
end

local function merged_categories(schema, other)
  local by_name, others, merged = schema.names and other.names, {}, {}
  for _, categories in ipairs(other.categories) do
    others[by_name and other.names[categories.column] or categories.column] = categories
  end
  for index, own in ipairs(schema.categories) do
    local theirs = others[by_name and schema.names[own.column] or own.column] or own
    local values, inferred = union(own.values, theirs.values), own.inferred
    if values ~= own.values and (inferred or theirs.inferred) then
      inferred = true
      table.sort(values, core.precedes)
    end
    merged[index] = { column = own.column, values = values, inferred = inferred }
  end
  return merged
end

local function merged_answers(own, theirs)
  local all = union(own, theirs)
  return all == own and own or layout.sort_answers(all)
end

---A schema with room for the categories, tags and classes of both.
local function merged_schema(schema, other, what)
  local merged = check.merge(schema, { categories = merged_categories(schema, other) })
  if schema.base and other.base then
    merged.base = math.min(schema.base, other.base)
    merged.width = math.max(schema.base + schema.width, other.base + other.width) - merged.base
  elseif schema.names and other.names and schema.width ~= other.width then
    check.fail("%s has %d features, but the first has %d%s", what, other.width, schema.width, ADVICE)
  end
  if schema.classes and other.classes then
    merged.classes = merged_answers(schema.classes, other.classes)
  elseif schema.tags and other.tags then
    merged.labels = merged_answers(schema.labels, other.labels)
    merged.outputs, merged.parents = #merged.labels, merged.labels == schema.labels and schema.parents or nil
  elseif schema.outputs ~= other.outputs then
    check.fail("%s has %d label columns, but the first has %d", what, other.outputs, schema.outputs)
  end
  return merged
end

---The rows of several data sets, one after another. Columns are matched by name.
---@param list (pacile.Data|table)[]
---@return pacile.Data
function align.concat(list)
  if not check.is_list(list) or rawlen(list) == 0 then
    check.fail("data.concat takes a list of one or more data sets, not %s", check.show(list))
  end
  local parts, schema = {}, nil
  for index = 1, rawlen(list) do
    local what = "data.concat: data set " .. index
    parts[index] = dataset.from(rawget(list, index), what)
    if type(parts[index].y) ~= type(parts[1].y) then
      check.fail("%s and the first must both have labels of one kind, or both have none", what)
    end
    local own = dataset.schema(parts[index])
    schema = schema and merged_schema(schema, own, what) or own
  end
  local xs, ys, warnings = {}, {}, {}
  for index, part in ipairs(parts) do
    local aligned = align.to(schema, part)
    xs[index], ys[index] = aligned.x, aligned.y
    table.move(part.warnings, 1, #part.warnings, #warnings + 1, warnings)
  end
  return dataset.wrap(core.matrix.stack(xs), ys[1] and answers.stack(ys), schema, warnings)
end

return align
