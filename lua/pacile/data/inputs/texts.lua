-- Columns of free text. The schema lists their names. Users see a lone column as a list, and several by name.
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"

local STRINGS = check.list_of(check.string)

local function take(value, schema, what)
  local given, columns = check.value(what .. ": texts", rawget(value, "texts"), check.table), {}
  if check.is_list(given) then
    schema.texts = schema.texts and #schema.texts == 1 and schema.texts or { "text" }
    return { check.value(what .. ": texts", given, STRINGS) }
  end
  for name in next, given do
    check.value(what .. ": the name of a column of texts", name, check.string)
  end
  schema.texts = check.sorted_keys(given)
  for index, name in ipairs(schema.texts) do
    columns[index] = check.value(("%s: texts.%s"):format(what, name), rawget(given, name), STRINGS)
  end
  return columns
end

local function expose(parts)
  local by_name = {}
  for index, name in ipairs(parts.schema.texts) do
    by_name[name] = parts.inputs.texts[index]
  end
  return { texts = #parts.schema.texts == 1 and parts.inputs.texts[1] or by_name }
end

-- A lone column is the one that is wanted, whatever it is called.
local function align(columns, wanted, present)
  if columns and #columns == 1 and #wanted.texts == 1 then
    return columns
  end
  local places, aligned = layout.positions(present.texts or {}), {}
  for index, name in ipairs(wanted.texts) do
    aligned[index] = places[name] and columns[places[name]]
      or check.fail("the data has no text %s; read the file with the option like", check.show(name))
  end
  return aligned
end

---@type pacile.InputKind
return {
  name = "texts",
  fields = { "texts" },
  take = take,
  expose = expose,
  align = align,
  bytes = { stored = 2, learning = 100 },
  length = function(text)
    return (select(2, text:gsub("[^\0- ]+", "")))
  end,
  counted = function(schema, column)
    return "words in " .. schema.texts[column]
  end,
  column_names = function(schema)
    return schema.texts
  end,
  is_valid = function(schema)
    return layout.are_names(schema.texts) and #schema.texts > 0
  end,
}
