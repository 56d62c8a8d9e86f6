-- A sequence from a decoded line of JSON, which has a list for each of its columns. The library uses this too.
local token_lists = {}

---The value at a path, whose keys may have dots of their own.
local function field(record, path)
  local found = record[path]
  for dot in path:gmatch("()%.") do
    local inner = record[path:sub(1, dot - 1)]
    found = found or type(inner) == "table" and field(inner, path:sub(dot + 1)) or nil
  end
  return found
end

---@class pacile.TokenLists
---@field texts string[] the paths of the lists of words
---@field numbers string[] and of numbers
---@field missing number
---@field show fun(value: any): string
---@field fail fun(format: string, ...: any): any

---@param wanted pacile.TokenLists
local function list_at(wanted, record, path, length)
  local list = field(record, path)
  if type(list) ~= "table" or next(list) ~= nil and list[1] == nil then
    wanted.fail("the row must have a list %s, not %s", wanted.show(path), wanted.show(list))
  elseif #list ~= (length or #list) then
    wanted.fail("the list %s has %d entries for %d tokens", wanted.show(path), #list, length)
  end
  return list
end

---A list of words with `columns` and `numbers`, which the caller checks. Any row but such a line stays as it is.
---@param wanted pacile.TokenLists
---@param record any
---@return any
function token_lists.sequence(wanted, record)
  if type(record) ~= "table" or field(record, wanted.texts[1] or wanted.numbers[1]) == nil then
    return record
  end
  local columns, numbers, length = {}, {}, nil
  for index, path in ipairs(wanted.texts) do
    columns[index] = {}
    for place, item in ipairs(list_at(wanted, record, path, length)) do
      local kind = type(item)
      columns[index][place] = (kind == "number" or kind == "boolean") and wanted.show(item)
        or kind == "userdata" and "" or item
    end
    length = #columns[index]
  end
  for index, path in ipairs(wanted.numbers) do
    for place, item in ipairs(list_at(wanted, record, path, length)) do
      numbers[place] = numbers[place] or {}
      numbers[place][index] = (item ~= item or type(item) == "userdata") and wanted.missing or item
    end
    length = #numbers
  end
  local sequence = table.remove(columns, 1) or {}
  sequence.columns, sequence.numbers = columns[1] and columns, numbers[1] and numbers
  sequence.fields = record
  return sequence
end

return token_lists
