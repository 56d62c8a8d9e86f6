-- JSON records that are sequences, such as {"tokens": [...], "tags": [...]}, as a record for each token.
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"

local WORD_LISTS = layout.positions { "tokens", "words", "token", "word", "text", "sentence" }

local function value_at(record, keys)
  local value = record
  for _, key in ipairs(keys) do
    value = type(value) == "table" and value[key] or nil
  end
  return value
end

---The columns whose lists have an item for each token, with the words first. The list of tags sets the lengths.
---@param fields table<string, pacile.JsonField>
---@return pacile.Column[]
local function token_lists(settings, columns, fields)
  local like = settings.like and settings.like.sequences
  local expected = layout.positions(like and like.texts or settings.text or {})
  local function rank(column)
    return expected[column.name] or WORD_LISTS[column.name] and #columns + 1
      or #columns + (fields[column.name].has_words and 2 or 3)
  end
  local lists, chosen = {}, {}
  for _, column in ipairs(columns) do
    lists[#lists + 1] = column.is_list and column or nil
  end
  table.sort(lists, function(a, b) return rank(a) < rank(b) or rank(a) == rank(b) and a.index < b.index end)
  local leader = fields[settings.target] or like and lists[1] and fields[lists[1].name]
  for _, column in ipairs(leader and leader.length and lists or {}) do
    chosen[#chosen + 1] = table.concat(fields[column.name].lengths, " ") == table.concat(leader.lengths, " ") and column
      or nil
  end
  return chosen
end

---Adds a record for each token, and one that ends the sequence.
local function add_tokens(source, header, record, line, records, lines)
  local values, length, longest = {}, 0, nil
  for index, column in ipairs(header.columns) do
    local value = value_at(record, column.keys)
    local count = not column.is_of_sequence and type(value) == "table" and #value
    if count and longest and count ~= length then
      source:refuse({ line = line }, "%s has %d items, but %s has %d", check.show(column.name), count,
        check.show(longest.name), length)
    elseif index == 1 and not count then
      source:refuse({ line = line }, "%s must be a list with an item for each token", check.show(column.name))
    end
    values[index], length, longest = count and value or column.is_of_sequence and value or nil, count or length,
      count and column or longest
  end
  for place = 1, length + 1 do
    local token = { [header.marks.index] = place > length and (length == 0 and "empty" or "end") or nil }
    for index, column in ipairs(place <= length and header.columns or {}) do
      token[index] = values[index]
      if values[index] and not column.is_of_sequence then
        token[index] = values[index][place]
      end
    end
    records[#records + 1], lines[#lines + 1] = token, line
  end
end

---The header of such a file, from that of its whole records. Nil if they are no sequences.
---@param source pacile.Source
---@param settings table<string, any>
---@param header pacile.Header
---@param fields table<string, pacile.JsonField> by column
---@return pacile.Header?
return function(source, settings, header, fields)
  local like = settings.like
  local columns = not settings.sequence and (not like or like.sequences)
    and token_lists(settings, header.columns, fields)
  if not (columns and columns[like and 1 or 2]) then
    return nil
  end
  for _, column in ipairs(columns) do
    column.type = fields[column.name].has_fractions and "numeric" or "string"
  end
  for _, column in ipairs(header.columns) do
    column.is_of_sequence = not column.is_list and fields[column.name].keys and true or nil
    columns[#columns + 1] = column.is_of_sequence and column
  end
  for index, column in ipairs(columns) do
    column.index, column.keys = index, fields[column.name].keys
  end
  local tokens = check.merge(header, { columns = columns, width = #columns + 1, marks = { index = #columns + 1 },
    field_tree = false })
  function tokens.next_records(most)
    local records, lines, whole, whole_lines = {}, {}, header.next_records(most)
    for place, record in ipairs(whole) do
      add_tokens(source, tokens, record, whole_lines[place], records, lines)
    end
    return records, lines
  end
  return tokens
end
