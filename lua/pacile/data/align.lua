-- Matches the columns of a data set to a schema, and joins data sets.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local column_moves = require "pacile.data.column_moves"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local align = {}

local ADVICE = "; read the file with the option like"

local function rearranged(matrix, list, columns)
  local only, _, present = list[1], matrix:shape()
  if #list == 1 and only.from == 1 and only.to == 1 and only.count == columns and present == columns then
    return matrix
  end
  return core.read.assemble({ matrix }, column_moves.sorted(list), columns, matrix:is_sparse())
end

---@return string? value the first category that has no place
local function add_indicators(list, wanted, to, present, from)
  local find, taken, new = spelling.category_finder(wanted.values), {}, nil
  for offset, value in ipairs(present.values) do
    local place = find(value)
    if place and not taken[place] then
      taken[place] = true
      column_moves.add_column(list, from + offset - 1, to + place - 1)
    elseif place then -- another spelling of it, which must leave the first one's cells alone
      list[#list + 1] = { from = from + offset - 1, to = to + place - 1, count = 0, codes = { 0, to + place - 1 } }
    end
    new = new or not place and value or nil
  end
  return new
end

---Pairs source features by name, or by position when either side has no names.
local function matched_moves(wanted, present)
  local by_name, sources, list, warnings = wanted.names and present.names, {}, {}, {}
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
      local new = add_indicators(list, categories, first, source.categories, source.first)
      warnings[#warnings + 1] = new and ("%s is a new category of %s; new categories are 0 in every indicator column")
        :format(check.show(new), check.show(name))
    else
      column_moves.add_column(list, source.first, first)
    end
  end
  return list, warnings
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

local function feature_moves(wanted, present)
  if wanted.base and present.base then
    local first = math.max(wanted.base, present.base)
    local count = math.min(wanted.base + wanted.width, present.base + present.width) - first
    return { count > 0 and { from = first - present.base + 1, to = first - wanted.base + 1, count = count } or nil }
  end
  if holds_indicators(wanted, present) or holds_indicators(present, wanted) then
    return matched_moves(flattened(wanted), flattened(present))
  end
  local both_categorical = #wanted.categories > 0 and #present.categories > 0 and wanted.width == present.width
  local same = wanted.names == present.names and wanted.categories == present.categories
  if not same and ((wanted.names and present.names) or both_categorical) then
    return matched_moves(wanted, present)
  end
  local columns = layout.x_columns(wanted)
  if layout.x_columns(present) ~= columns then
    check.fail("the data has %d features, where %d are expected", layout.x_columns(present), columns)
  end
  return { { from = 1, to = 1, count = columns } }
end

---A class that has no place becomes class 1, and is noted in `unseen`.
local function aligned_classes(y, wanted, present, unseen)
  local find, classes = spelling.finder(wanted), y:column(1)
  for row, class in ipairs(classes) do
    local name = present[class]
    if not name then
      check.fail("row %d has the unknown class %s", row, check.show(class))
    end
    classes[row], unseen[row] = find(name) or 1, not find(name) and { name } or nil
  end
  return core.matrix.column(classes)
end

---Notes in `unseen` the rows that have a tag with no place.
local function note_unseen_tags(y, wanted, present, unseen)
  local places = layout.positions(wanted)
  for label, name in ipairs(present) do
    for row, cell in ipairs(not places[name] and y:column(label) or {}) do
      if cell ~= 0 then
        unseen[row] = unseen[row] or {}
        table.insert(unseen[row], name)
      end
    end
  end
end

local function aligned_answers(y, wanted, present, unseen)
  if y == nil or type(y) == "table" or wanted.outputs == 0 then
    return y
  elseif wanted.classes and present.classes then
    return wanted.classes == present.classes and y or aligned_classes(y, wanted.classes, present.classes, unseen)
  elseif not (wanted.labels and present.labels) or wanted.classes or present.classes then
    if wanted.outputs ~= present.outputs then
      check.fail("the data has %d label columns, where %d are expected", present.outputs, wanted.outputs)
    end
    return y
  end
  local sources, list = layout.positions(present.labels), {}
  for index, name in ipairs(wanted.labels) do
    if sources[name] then
      column_moves.add_column(list, sources[name], index)
    elseif not present.tags then -- a tag that no row lists is absent from every row
      check.fail("the data has no label %s", check.show(name))
    end
  end
  if wanted.tags or present.tags then
    note_unseen_tags(y, wanted.labels, present.labels, unseen)
  end
  return rearranged(y, list, wanted.outputs)
end

---Gives tags that had no place before their place in these labels, and notes the rest in `unseen`.
local function with_earlier_unseen(y, labels, earlier, unseen)
  local places, completed = layout.positions(labels or {}), {}
  for row = 1, y:shape() do
    completed[row] = {}
  end
  for row, names in next, earlier do
    for _, name in ipairs(names) do
      if places[name] then
        completed[row][places[name]] = y:get(row, places[name]) == 0 and 1 or nil
      else
        unseen[row] = unseen[row] or {}
        table.insert(unseen[row], name)
      end
    end
  end
  local added = core.matrix.sparse(completed, (select(2, y:shape())))
  if not y:is_sparse() or added:count_nonzero() > 0 then
    return batch.in_blocks(y:shape(), select(2, y:shape()), function(first, last)
      return batch.compacted(batch.slice(y, first, last) + batch.slice(added, first, last))
    end)
  end
  return y
end

---The schema, unless the rows bring a unit of their own that it does not name.
---@param parts pacile.DataParts
local function with_own_unit(schema, parts)
  local own = parts.schema
  if not (parts.groups and own.groups ~= schema.groups or parts.time and own.time ~= schema.time) then
    return schema
  end
  local changed = check.merge(schema)
  for _, field in ipairs(layout.unit_fields) do
    changed[field] = own[field]
  end
  return changed
end

---The same for rows that another row holds.
---@param wanted pacile.Schema
---@param raw pacile.Raw
---@param present pacile.Schema
---@return pacile.Raw
---@return string[] warnings
local function aligned_raw(wanted, raw, present)
  local aligned = align.to(wanted, dataset.wrap { x = raw.x, inputs = { texts = raw.texts }, schema = present })
  return dataset.raw(aligned), aligned.warnings
end

---A data set with the columns, categories, labels and classes of the schema. Raises if they can't be matched.
---@param schema pacile.Schema
---@param value any a data set, or a table with x and perhaps y
---@param takes_new_classes? any otherwise a class that the schema lacks is an error
---@return pacile.Data
function align.to(schema, value, takes_new_classes)
  local data = dataset.from(value, "the data")
  local parts, unseen = dataset.parts(inputs.of(schema).flatten and data or dataset.flattened(data)), {}
  local list, warnings, given = {}, nil, parts.inputs or {}
  if schema.width > 0 then
    list, warnings = feature_moves(schema, parts.schema)
  end
  parts.x = schema.width == 0 and core.matrix.zeros(parts.x:shape(), 0)
    or layout.mark_missing(schema, rearranged(parts.x, list, layout.x_columns(schema)))
  parts.inputs = {}
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    local columns, own_warnings = kind.align(given[kind.name], schema, parts.schema, aligned_raw)
    parts.inputs[kind.name], warnings = columns, own_warnings or warnings
  end
  parts.y = aligned_answers(parts.y, schema, parts.schema, unseen)
  for row = 1, schema.classes and not takes_new_classes and next(unseen) and parts.x:shape() or 0 do
    if unseen[row] then
      check.fail("row %d has the unknown class %s", row, check.show(unseen[row][1]))
    end
  end
  if parts.unseen and core.matrix.is_matrix(parts.y) then
    parts.y = with_earlier_unseen(parts.y, schema.labels, parts.unseen, unseen)
  end
  parts.schema, parts.unseen = with_own_unit(schema, parts), next(unseen) and unseen
  parts.topics = check.merge(parts.topics or {})
  for _, warning in ipairs(warnings or {}) do
    parts.warnings[#parts.warnings + 1], parts.topics[warning] = warning, "columns"
  end
  return dataset.wrap(parts)
end

---The first list, then what only the second has. The first list itself if that is nothing.
local function union(first, second)
  local find, all = spelling.finder(first), table.move(first, 1, #first, 1, {})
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
    merged[index] = { column = own.column, values = values, inferred = inferred, list = own.list or theirs.list }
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
  local inner = inputs.of(schema).inner
  if inner and other[inner] and schema[inner] ~= other[inner] then
    merged[inner] = merged_schema(schema[inner], other[inner], what)
  end
  if schema.base and other.base then
    merged.base = math.min(schema.base, other.base)
    merged.width = math.max(schema.base + schema.width, other.base + other.width) - merged.base
  elseif schema.names and other.names and schema.width ~= other.width then
    check.fail("%s has %d features, but the first has %d%s", what, other.width, schema.width, ADVICE)
  end
  if schema.classes and other.classes then
    merged.classes = merged_answers(schema.classes, other.classes)
    merged.sorted_classes = merged.classes ~= schema.classes or schema.sorted_classes
  elseif schema.tags and other.tags then
    merged.labels = merged_answers(schema.labels, other.labels)
    merged.outputs, merged.parents = #merged.labels, merged.labels == schema.labels and schema.parents or nil
  elseif schema.outputs ~= other.outputs then
    check.fail("%s has %d label columns, but the first has %d", what, other.outputs, schema.outputs)
  end
  return merged
end

align.unite = merged_schema

---Positions start again with each file. Where they do, they are moved on to follow those before them.
local function append_times(all, times, are_positions)
  local count = #all
  local shift = are_positions and count > 0 and times[1] <= all[count] and all[count] + 1 - times[1] or 0
  for row, time in ipairs(times) do
    all[count + row] = time + shift
  end
  return all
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
    for _, unit in ipairs { "groups", "time" } do
      if type(parts[index][unit]) ~= type(parts[1][unit]) then
        check.fail("%s and the first must both have %s, or both have none%s", what, unit, ADVICE)
      end
    end
    local own = dataset.schema(parts[index])
    schema = schema and merged_schema(schema, own, what) or own
  end
  local xs, ys, others, rows = {}, {}, {}, 0
  local all = { schema = schema, groups = parts[1].groups and {}, unseen = {}, warnings = {}, topics = {} }
  for index, part in ipairs(parts) do
    local own = dataset.parts(align.to(schema, part))
    xs[index], ys[index], others[index] = own.x, own.y, own.inputs
    for _, by_row in ipairs { "groups", "unseen" } do
      for row, item in next, own[by_row] or {} do
        all[by_row][rows + row] = item
      end
    end
    all.time = own.time and append_times(all.time or {}, own.time, schema.time == true)
    for _, warning in ipairs(own.warnings) do
      all.warnings[#all.warnings + 1], all.topics[warning] = warning, own.topics[warning]
    end
    rows = rows + own.x:shape()
  end
  all.x, all.y, all.unseen = core.matrix.stack(xs), ys[1] and batch.stack(ys), next(all.unseen) and all.unseen
  all.inputs = inputs.stack(others)
  return dataset.wrap(all)
end

return align
