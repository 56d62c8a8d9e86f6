-- Reads a row that is keyed by the names of its columns, as a host has it, and as the file reader would read its line.
-- The library uses this too.
local amounts = require "pacile.runtime.data.amounts"
local cells = require "pacile.runtime.data.cells"

local DEEPEST_PATH, MOST_SHOWN, SPARSE_WIDTH = 64, 5, 128

---@class pacile.RowColumn
---@field name string
---@field first? integer its first column in x
---@field source? integer its place among the sources
---@field values? string[] its categories
---@field list? boolean a row may have several of them
---@field marks_missing? boolean without a category, each indicator is missing rather than 0
---@field read_date? fun(text: string): number[]?
---@field parts? integer of a date
---@field text? integer its place among the texts
---@field places? table<string, integer> of the categories
---@field find? fun(text: string): integer? the same, however it is spelt
---@field put? function

---@class pacile.RowSchema
---@field sources integer the columns of numbers and categories, and the parts of dates
---@field names? string[] theirs
---@field categories table<integer, pacile.RowColumn> by their place among those
---@field others pacile.RowColumn[] dates and texts
---@field texts integer
---@field missing number what a missing cell becomes
---@field markers table<string|number, any> what marks one
---@field usual_markers table<string, any> what marks one among numbers besides
---@field decimal? string the mark for numbers that suit either
---@field tag_separator? string
---@field stand_ins table<string, string|false> for `amounts.plain`
---@field spelling pacile.Spelling
---@field show fun(value: any): string
---@field fail fun(format: string, ...: any): any

---NaN, the empty table, and JSON's null as lua-cjson, nginx and Neovim decode it.
local function is_absent(value)
  local kind = type(value)
  return value ~= value or kind == "table" and next(value) == nil
    or kind == "userdata" and (getmetatable(value) == nil or tostring(value) == "vim.NIL")
end

---@param schema pacile.RowSchema
local function is_marker(schema, text)
  return text == "" or schema.markers[text] or schema.markers[cells.number(text, ".") or ""]
end

---@param schema pacile.RowSchema
---@return number? nil for a missing cell
local function read_number(schema, text, name)
  local plain, unit = amounts.plain(text, schema.stand_ins)
  local point = cells.number(amounts.ungrouped(plain, "."), ".")
  local comma = plain:find("[.,]") and cells.number(amounts.ungrouped(plain, ","), ",")
  if point and comma and point ~= comma then
    if not schema.decimal and plain:find(",") then
      schema.fail("the feature %s has %s, which may be a fraction or thousands; pass a number", schema.show(name),
        schema.show(text))
    end
    point = schema.decimal == "," and comma or point
  end
  local value = point or comma
  if value or is_marker(schema, text) or schema.usual_markers[text] then
    return value and (unit == "%" and value / 100 or value) or nil
  end
  return cells.truth(text)
    or schema.fail("the feature %s must be a number, not %s", schema.show(name), schema.show(text))
end

---@param schema pacile.RowSchema
---@param column pacile.RowColumn
local function put_number(schema, column, value, row)
  local kind, number = type(value), value
  if kind == "string" then
    number = read_number(schema, schema.spelling.clean(value), column.name)
  elseif kind == "boolean" then
    number = value and 1 or 0
  elseif kind ~= "number" or value - value ~= 0 then
    schema.fail("the feature %s must be a finite number, not %s", schema.show(column.name), schema.show(value))
  end
  row.x[column.first] = number and not schema.markers[number] and number + 0.0 or schema.missing
end

---A string, a number or a boolean as a file would spell it.
---@param schema pacile.RowSchema
local function text_of(schema, column, value, wanted)
  local kind = type(value)
  return kind == "string" and value or (kind == "number" or kind == "boolean") and schema.show(value)
    or schema.fail("the feature %s must be %s, not %s", schema.show(column.name), wanted, schema.show(value))
end

---@param schema pacile.RowSchema
---@param column pacile.RowColumn
local function put_category(schema, column, value, row)
  local place = column.places[value]
  if not place then
    local text = text_of(schema, column, value, "a category's name")
    place = column.places[text]
    if not place and is_marker(schema, schema.spelling.clean(text)) then
      return
    end
    place = place or column.find(text)
  end
  for index = column.first, column.marks_missing and column.first + #column.values - 1 or 0 do
    row.x[index] = 0.0
  end
  if place then
    row.x[column.first + place - 1] = 1.0
  else
    row.unseen = row.unseen or {}
    table.insert(row.unseen, ("%s is a new category of %s"):format(schema.show(value), schema.show(column.name)))
  end
end

---The items of a list that are there. Any other value is a list of one.
local function items_of(value)
  local items = {}
  for _, item in ipairs(type(value) == "table" and value[1] ~= nil and value or { value }) do
    if not is_absent(item) then
      items[#items + 1] = item
    end
  end
  return items
end

---A list may also come as a table's cell has it, such as "oak|maple".
local function put_categories(schema, column, value, row)
  local items = items_of(value)
  if type(value) == "string" and not column.places[value] then
    items = {}
    for item in value:gmatch("[^" .. (schema.tag_separator or ",;|"):gsub("%p", "%%%0") .. "]+") do
      items[#items + 1] = schema.spelling.clean(item)
    end
  end
  for _, item in ipairs(items) do
    put_category(schema, column, item, row)
  end
end

local function put_text(schema, column, value, row)
  if type(value) ~= "string" then
    local items = items_of(value)
    for index, item in ipairs(items) do
      items[index] = text_of(schema, column, item, "a text")
    end
    value = table.concat(items, " ")
  end
  row.texts[column.text] = value
end

---@param schema pacile.RowSchema
---@param column pacile.RowColumn
local function put_date(schema, column, value, row)
  local text = schema.spelling.clean(text_of(schema, column, value, "a date"))
  if is_marker(schema, text) or text == "NaT" then
    return
  end
  local parts = column.read_date(text) or schema.fail('the feature %s must be a date such as "2024-01-31", not %s',
    schema.show(column.name), schema.show(value))
  for part = 1, column.parts do
    row.x[column.first + part - 1] = schema.markers[parts[part]] and schema.missing or parts[part] + 0.0
  end
end

---@class pacile.RowLayout
---@field columns table<string, pacile.RowColumn> by name
---@field parents table<string, boolean> the paths under which some column lies
---@field blank table<integer, number> x with every cell missing. If x is sparse, it leaves out the zeros
---@field is_sparse boolean
---@field some_names string for a message

---@param layout pacile.RowLayout
local function add_column(layout, column, spelling)
  local clean, depth = spelling.clean(column.name), 0
  layout.columns[clean] = layout.columns[clean] or column
  layout.columns[column.name] = column
  for dot in clean:gmatch("()%.") do
    depth = depth + 1
    layout.parents[depth <= DEEPEST_PATH and clean:sub(1, dot - 1) or ""] = true
  end
end

---@param schema pacile.RowSchema
local function lay_out(schema)
  local layout, blank, shown, width = { columns = {}, parents = {} }, {}, {}, 0
  local function add(column)
    add_column(layout, column, schema.spelling)
    shown[#shown + 1] = #shown < MOST_SHOWN and schema.show(column.name) or nil
  end
  for _, column in ipairs(schema.others) do
    column.put = column.text and put_text or put_date
    add(column)
  end
  for index = 1, schema.sources do
    local column = schema.categories[index] or { marks_missing = true, put = put_number }
    column.name, column.first = schema.names and schema.names[index] or "x" .. index, width + 1
    column.source = index
    if column.values then
      local places = {}
      for place, value in ipairs(column.values) do
        places[value] = place
      end
      column.places, column.find = places, schema.spelling.category_finder(column.values)
      column.put = column.list and put_categories or put_category
    end
    width = width + (column.values and #column.values or 1)
    for place = column.first, column.marks_missing and width or 0 do
      blank[place] = schema.missing
    end
    add(column)
  end
  layout.is_sparse = width > SPARSE_WIDTH and width > 4 * schema.sources
  for place = 1, layout.is_sparse and 0 or width do
    blank[place] = blank[place] or 0.0
  end
  layout.blank, layout.some_names = blank, table.concat(shown, ", ")
  return layout
end

---@param schema pacile.RowSchema
---@param layout pacile.RowLayout
---@param path? string of these fields, with a dot after it
---@return boolean? found whether any is a column
local function put_fields(schema, layout, fields, path, row)
  local columns, found = layout.columns, nil
  for key, value in next, fields do
    local name = path and (type(key) == "string" or type(key) == "number") and path .. key or key
    local column, kind = columns[name], type(value)
    if not column and type(key) == "string" then
      name = (path or "") .. schema.spelling.clean(key)
      column = columns[name]
    end
    if kind == "table" and layout.parents[name] then
      found = put_fields(schema, layout, value, name .. ".", row) or found or column and true
    elseif column then
      found = true
      if kind == "string" or kind == "number" and value == value or not is_absent(value) then
        column.put(schema, column, value, row)
      end
    end
  end
  return found
end

---In the order of bytes, whatever the locale.
local function precedes(a, b)
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do
    at = at + 1
  end
  return (a:byte(at) or -1) < (b:byte(at) or -1)
end

---@param schema pacile.RowSchema
return function(schema)
  local reader, layout = {}, nil

  ---It is made late, since a wide model may only ever get sparse rows.
  ---@return pacile.RowLayout
  function reader.layout()
    layout = layout or lay_out(schema)
    return layout
  end

  ---@param fields any a table, or the text of a model that has one
  ---@return table<integer, number> x a list, or its cells by column if the layout is sparse
  ---@return string[] texts
  ---@return string? warning of the categories that the model lacks
  function reader.read(fields)
    local x = {}
    for column, cell in next, reader.layout().blank do
      x[column] = cell
    end
    if type(fields) == "string" and schema.texts == 1 then
      return x, { fields }
    elseif type(fields) ~= "table" or type(next(fields)) == "number" then
      schema.fail("the row must be %sa table%s, not %s", schema.texts == 1 and "a string or " or "",
        schema.texts > 0 and " by column name" or "", type(fields) == "table" and "a list" or schema.show(fields))
    end
    local row = { x = x, texts = schema.texts > 0 and {} or nil }
    for index = 1, schema.texts do
      row.texts[index] = ""
    end
    if not put_fields(schema, reader.layout(), fields, nil, row) then
      schema.fail("the row has none of the model's columns, such as %s", reader.layout().some_names)
    elseif row.unseen then
      table.sort(row.unseen, precedes)
    end
    return x, row.texts, row.unseen and table.concat(row.unseen, "; ")
  end

  return reader
end
