-- The columns of items that are texts, or tables by name. In a table, a string or a boolean is a category.
local check = require "pacile.support.check"
local core = require "pacile.core"
local layout = require "pacile.data.layout"

-- With more indicator columns than this, x is sparse.
local MOST_DENSE_INDICATORS = 256

---@param all table[]
---@param what string
---@return table<string, table<string, true>|false> categories by name, or false for numbers
local function fields_of(all, what)
  local fields = {}
  for _, item in ipairs(all) do
    for name, cell in next, check.value(what .. ": each item", item, check.table) do
      local is_number = type(cell) == "number"
      if type(name) ~= "string" or not (is_number or type(cell) == "string" or type(cell) == "boolean") then
        check.fail("%s: an item has %s under %s; it may hold numbers and categories, by name", what, check.show(cell),
          check.show(name))
      elseif fields[name] ~= nil and is_number ~= not fields[name] then
        check.fail("%s: the items' field %s holds both numbers and categories", what, check.show(name))
      end
      fields[name] = not is_number and (fields[name] or {})
      if not is_number then
        fields[name][tostring(cell)] = true
      end
    end
  end
  return fields
end

---@param all any[]
---@param what string
---@return pacile.Raw
---@return pacile.Schema
return function(all, what)
  if type(all[1]) == "string" then
    local texts = check.value(what .. ": items", all, check.list_of(check.string))
    return { x = core.matrix.zeros(#all, 0), texts = { texts } },
      { width = 0, categories = {}, outputs = 0, texts = { "text" } }
  end
  local fields, rows = fields_of(all, what), {}
  local columns = { names = check.sorted_keys(fields), categories = {}, outputs = 0 }
  columns.width = #columns.names
  for column, name in ipairs(columns.names) do
    columns.categories[#columns.categories + 1] = fields[name]
      and { column = column, values = check.sorted_keys(fields[name]), inferred = true } or nil
  end
  for _, name, first, categories in layout.features(columns) do
    local places = categories and layout.positions(categories.values)
    for place, item in ipairs(all) do
      rows[place] = rows[place] or {}
      if not places then
        rows[place][first] = item[name] or core.matrix.missing
      elseif item[name] ~= nil then
        rows[place][first + places[tostring(item[name])] - 1] = 1
      end
    end
  end
  local x = core.matrix.sparse(rows, layout.x_columns(columns))
  core.matrix.check_cells(x, what .. ": items", true)
  return { x = layout.x_columns(columns) - columns.width > MOST_DENSE_INDICATORS and x or x:to_dense() }, columns
end
