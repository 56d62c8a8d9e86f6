-- Checks a sequence of tokens, in an exported model.
local fail = require "pacile.runtime.fail"
local sequence_fields = require "pacile.runtime.data.sequence_fields"
local token_lists = require "pacile.runtime.data.token_lists"

local function check_list(list, length, kind, what)
  if type(list) ~= "table" then
    fail.with("%s must be a list of %ss, not %s", what, kind, fail.show(list))
  elseif #list ~= (length or #list) then
    fail.with("%s has %d entries, but should have %d", what, #list, length)
  end
  for place = 1, #list do
    if type(list[place]) ~= kind or list[place] == math.huge or list[place] == -math.huge then
      fail.with("entry %d of %s must be a %s, not %s", place, what, kind, fail.show(list[place]))
    end
  end
end

local NAMED = { columns = true, numbers = true, fields = true }

local function raw_row(wanted, row)
  if row.fields ~= nil and type(row.fields) ~= "table" then
    fail.with("the sequence's fields must be a table, not %s", fail.show(row.fields))
  end
  local cells = wanted.fields and sequence_fields(wanted.fields, row.fields, 0 / 0)
  for column = 1, cells and wanted.fields.width or 0 do
    cells[column] = cells[column] or 0
  end
  return { x = {}, sequences = row, inner = cells and { x = cells } }
end

return function(wanted)
  local lists = wanted.lists and { texts = wanted.lists.texts, numbers = wanted.lists.numbers, missing = 0 / 0,
    show = fail.show, fail = fail.with }
  return function(row)
    row = lists and token_lists.sequence(lists, row) or row
    check_list(row, wanted.texts == 0 and 0 or nil, "string", "the sequence")
    for key in next, row do
      if not NAMED[key] and not (type(key) == "number" and key >= 1 and key <= #row) then
        fail.with("the sequence has the key %s, but it may hold only words, columns, numbers and fields",
          fail.show(key))
      end
    end
    if not row[1] and not row.numbers then
      return raw_row(wanted, row)
    end
    check_list(row.columns or {}, math.max(wanted.texts - 1, 0), "table", "the list of columns")
    for _, column in ipairs(row.columns or {}) do
      check_list(column, #row, "string", "a column")
    end
    check_list(row.numbers or {}, wanted.numbers == 0 and 0 or wanted.texts > 0 and #row or nil, "table", "numbers")
    for _, numbers in ipairs(row.numbers or {}) do
      check_list(numbers, wanted.numbers, "number", "a row of numbers")
    end
    return raw_row(wanted, row)
  end
end
