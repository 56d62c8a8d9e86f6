-- JSON Lines, and a JSON array of objects. Each object is a record, and a nested field is named by its path.
local catch = require "pacile.support.catch"
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local cjson = require "cjson"
local core = require "pacile.core"
local json_fields = require "pacile.read.formats.json_fields"
local json_tokens = require "pacile.read.formats.json_tokens"
local layout = require "pacile.data.layout"
local limits = require "pacile.read.limits"
local markers = require "pacile.read.markers"
local progress = require "pacile.support.progress"
local tabular = require "pacile.read.formats.tabular"

local json = {}

local SAMPLE_RECORDS, SAMPLE_BYTES, RECORDS_AT_A_TIME = 200, 1 << 22, 10
local HEAD_BYTES, SHOWN_BYTES = 1 << 12, 12
local NAMING_OPTIONS = { "target", "tags", "quantity", "labels", "text", "dates", "groups", "time", "sequence", "keep",
  "categorical", "copy" }

---It needs no whole line, as an array may be all in one.
---@param source pacile.Source
---@return boolean
function json.recognises(source)
  local function starts(pattern)
    return source:text():sub(source.position, source.position + HEAD_BYTES):find(pattern) ~= nil
  end
  -- A stream of texts is due an answer even to a blank line.
  while (starts "^$" or starts "^[ \t\n\30]*[[{][ \t\n{]*$") and #source:text() < HEAD_BYTES and source:more() do
  end
  return starts '^[ \t\n\30]*%[?[ \t\n]*{[ \t\n]*"[^\n]-"[ \t]*:' or starts "^[ \t\n]*%[?[ \t\n]*{}[ \t]*,?[\n{]"
end

---A function that gives the records in the window from a position and line, and the position and line after them.
---@param source pacile.Source
local function record_reader(source)
  -- An instance learns the locale's decimal mark when it is made.
  local parser, is_array, ending = cjson.new(), source:text():find("^[ \t\n]*%[", source.position), ""
  parser.decode_max_depth(limits.json_nesting)
  local function decode_all(texts, records)
    for place, text in ipairs(texts) do
      records[place] = parser.decode(text)
    end
  end
  return function(position, line, most)
    local texts, lines, after, next_line, last = core.read.json_objects(source:text(), position, line, most)
    local records = {}
    local decoded, problem = catch(decode_all, texts, records)
    local rest = not records[1] and source:text():sub(after, after + SHOWN_BYTES - 1)
    ending = last ~= "" and last or ending
    if not decoded then
      problem = tostring(problem):gsub("^[^\n]-%.lua:%d+: ", "")
      source:refuse({ line = lines[#records + 1] }, "%s", problem:find("too many nested")
        and ("the record is nested more than %d deep"):format(limits.json_nesting)
        or "the record is not valid JSON: " .. problem:gsub("^%u", string.lower))
    elseif rest and rest:find("^[^{]") then
      source:refuse({ line = next_line }, "each record must be an object in braces, but this starts with %s",
        check.show(rest:match("^[ -~]*")))
    elseif rest and source.ended and (rest ~= "" or is_array and ending ~= "]") then
      source:refuse({ line = next_line }, "the file ends before this %s is closed", rest ~= "" and "record" or "array")
    end
    return records, lines, after, next_line
  end
end

---@param names table<string, any>
---@return table<string, boolean>
local function parents_of(names)
  local parents = {}
  for name in next, names do
    for dot in name:sub(1, 1000):gmatch("()%.") do
      parents[name:sub(1, dot - 1)] = true
    end
  end
  return parents
end

---@param settings table<string, any>
---@return table<string, boolean> named by the options, or as the answers or the unit of `like`
---@return table<string, boolean> inputs of `like`
local function expected_names(settings)
  local named, inputs, like = {}, {}, settings.like or { width = 0, categories = {} }
  local function add(set, names)
    for _, name in ipairs(type(names) == "table" and names or { names }) do
      set[type(name) == "string" and name or false] = true
    end
    set[false] = nil
  end
  for _, option in ipairs(NAMING_OPTIONS) do
    add(named, settings[option])
  end
  if settings.answers ~= false then
    add(named, like.tags or like.labels)
    add(named, not like.group_noun and like.groups or like.time)
  end
  for _, used in ipairs(layout.sources(like)) do
    add(inputs, used.name)
  end
  for _, names in ipairs(like.sequences and { like.sequences.texts, like.sequences.numbers } or {}) do
    add(inputs, names)
  end
  return named, inputs
end

---@param fields pacile.JsonFields
local function lacks_any(fields, names)
  for name in next, names do
    if not fields.by_path[name] then
      return true
    end
  end
  return false
end

---Looks at the first records, which stay unread.
---@param source pacile.Source
---@param fields pacile.JsonFields
---@return table? first
local function look_ahead(source, fields)
  local read, offset, line, first = record_reader(source), 0, source.line, nil
  while fields.records < SAMPLE_RECORDS and offset < SAMPLE_BYTES do
    local records, _, position, next_line = read(source.position + offset, line, RECORDS_AT_A_TIME)
    offset, line, first = position - source.position, next_line, first or records[1]
    for place = 1, math.min(#records, SAMPLE_RECORDS - fields.records) do
      fields:add(records[place])
    end
    if not records[1] and (source.live and first or not source:more(offset)) then
      break
    end
  end
  return first
end

---Reads the file until it is no longer `needed`, and goes back to its start.
---@param source pacile.Source
---@param fields pacile.JsonFields
local function look_through(source, settings, fields, needed)
  local read = record_reader(source)
  while needed() do
    local records, _, position, line = read(source.position, source.line, limits.rows)
    source.position, source.line = position, line
    for _, record in ipairs(records) do
      fields:add(record)
    end
    if not records[1] then
      progress(settings.progress, "reading", source.bytes, source.size)
      if not source:more() then
        break
      end
    end
  end
  source:rewind()
  source:skip_to((settings.skip or 0) + 1)
  source:more()
end

---An export may wrap all its rows in one object, or give an object for each column.
local function is_wrapper(record)
  local has_values = next(record) == nil
  for _, value in next, record do
    if type(value) == "table" and type(value[1]) == "table" and value[2] then
      return true
    end
    has_values = has_values or type(value) ~= "table"
  end
  return not has_values
end

---@return pacile.JsonFields
local function find_fields(source, settings, named, ignored)
  local fields = json_fields.new(source, ignored)
  local first = look_ahead(source, fields)
  if not first then
    source:refuse(nil, "there are no rows")
  elseif fields.records == 1 and source.ended and not (settings.like or settings.target) and is_wrapper(first) then
    source:refuse(nil, 'this is one object, not one for each row; write an array of them, as pandas does with '
      .. 'orient="records"')
  elseif source.size and (settings.all_fields or lacks_any(fields, named)) then
    fields = json_fields.new(source, ignored)
    look_through(source, settings, fields, function()
      return settings.all_fields or fields.records < SAMPLE_RECORDS or lacks_any(fields, named)
    end)
  end
  return fields
end

---A field that the records may lack is a column all the same, unless they have none of a model's.
---@param fields pacile.JsonFields
local function add_absent(source, settings, fields, found, inputs)
  local absent, like = {}, settings.like or {}
  for _, name in ipairs(check.sorted_keys(inputs)) do
    absent[#absent + 1] = not found[name] and name or nil
  end
  for _, name in ipairs(#absent < #check.sorted_keys(inputs) and absent or {}) do
    found[name] = {}
    if not (source.live or settings.surveyed or fields.by_path[name]) then
      source:warn(nil, "the field %s is missing in all of the first %d records", check.show(name), fields.records)
    end
  end
  -- Of a stream, only one record may have been seen.
  local named = source.live and expected_names(check.merge(settings, { like = false })) or {}
  named[source.live and settings.answers ~= false and like.target or false] = true
  for name in next, named do
    found[name or false] = found[name] or {}
  end
  found[false] = nil
end

---A list as the text of a cell. Nil if it holds more than values.
---@param column pacile.Column
---@param quote fun(value: any): string
local function list_text(list, column, quote)
  local count = 0
  for place = 1, #list do
    local item, kind = list[place], type(list[place])
    list[place] = nil
    if kind == "table" then
      return nil
    elseif kind ~= "userdata" and item == item then
      count = count + 1
      list[count] = kind == "string" and item or json_fields.spelling(item)
    end
  end
  return column.kind == cells.free_text and table.concat(list, " ") or count > 0 and quote(list) or ""
end

---The tree that leads the scanner from a record's keys to its columns, and what it asks about a key that is not there.
---@param reading pacile.Reading
local function field_tree(reading)
  local columns, root, quote = {}, {}, cjson.new().encode
  for _, column in ipairs(reading.header.columns) do
    columns[column.name] = column
  end
  local parents, paths, branches, columns_at = parents_of(columns), {}, {}, { [root] = {} }
  local function meet_late(path, line)
    if not (reading.like or reading.settings.all_fields) then
      reading.new_field = reading.new_field or { path = path, line = line }
    end
  end
  return root, function(tree, key, value, line)
    local known = columns_at[tree] or {}
    local column, is_table = known[key], type(value) == "table"
    local path = column and column.name or json_fields.path(paths[tree], key)
    column = column or columns[path]
    if is_table and parents[path] and not (column and column.is_list and value[1] ~= nil) then
      branches[path] = branches[path] or {}
      tree[key], paths[branches[path]] = branches[path], path
      columns_at[tree[key]] = columns_at[tree[key]] or {}
      return tree[key], value
    elseif not column then
      return is_table and next(value) == nil or meet_late(path, line)
    end
    local is_read = column.kind ~= cells.skipped or column.captured
    local leaf = column.kind == cells.tags and not parents[path] and -column.index or column.index
    tree[key], known[key] = (is_read or parents[path]) and leaf or false, column
    if not (is_table and is_read) or next(value) == nil then
      return is_read and column.index, not is_table and value or nil
    end
    local is_list, takes_lists = value[1] ~= nil, column.kind == cells.tags or column.kind == cells.free_text
    local text = takes_lists and is_list and list_text(value, column, quote)
      or column.kind == cells.skipped and select(2, catch(quote, value))
    if not text and (column.is_answer or reading.like or reading.settings.all_fields) then
      reading.source:refuse({ line = line, column = column }, "the field holds %s, where %s must be%s",
        is_list and "a list" or "an object", takes_lists and "a plain list" or "one value",
        column.is_answer and not takes_lists and "; for lists of labels use tags" or "")
    end
    return text and column.index or meet_late(path, line), text
  end
end

---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.Header
function json.open(source, settings)
  local like, named, inputs = settings.like, expected_names(settings)
  if like and like.width > 0 and not like.names then
    source:refuse(nil, "JSON's fields have no order, and the expected features have no names to match them by")
  end
  local wanted = check.merge(named, inputs)
  local parents, ignored = parents_of(wanted), {}
  for _, name in ipairs(settings.ignore or like and like.ignored or {}) do
    ignored[name] = type(name) == "string" and not (parents[name] or wanted[name]) or nil
  end
  local fields = find_fields(source, settings, check.merge(named, settings.ignore and ignored), ignored)
  local found, lists = fields:columns(wanted, parents)
  add_absent(source, settings, fields, found, inputs)
  local columns, read, is_marker = {}, record_reader(source), markers.test(settings)
  for index, name in ipairs(check.sorted_keys(found)) do
    local field = found[name]
    columns[index] = { index = index, name = name, is_list = lists[field] and true,
      type = field.has_values and not (field.has_other_than_booleans or lists[field]) and "numeric" or nil }
  end
  if not columns[1] then
    source:refuse(nil, "the records have no fields")
  end
  local header = tabular.header(source, settings, {
    dialect = "json",
    separator = ",",
    decimal = settings.decimal or ".",
    columns = columns,
    named = true,
    is_unordered = true,
    sample = function(column, most)
      local sample = found[column.name].sample or {}
      return table.move(sample, 1, math.min(#sample, most or #sample), 1, {})
    end,
    is_missing = function(text, column)
      return column.kind ~= cells.tags and (text == "" or (markers.listed(settings) or column.kind ~= cells.class
        or not column.is_answer) and is_marker(text, column.is_answer))
    end,
    next_records = function(most)
      local records, lines
      records, lines, source.position, source.line = read(source.position, source.line, most)
      return records, lines
    end,
    field_tree = field_tree,
  })
  return json_tokens(source, settings, header, found) or header
end

return json
