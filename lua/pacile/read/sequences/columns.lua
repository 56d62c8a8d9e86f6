-- What each column of a file of tokens is for: the words, further inputs, the tags, or the key that joins tokens.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local fields = require "pacile.read.sequences.fields"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local roles = require "pacile.read.roles"
local spans = require "pacile.data.spans"
local spelling = require "pacile.data.spelling"
local trees = require "pacile.read.sequences.trees"

local columns = {}

local FOREIGN_OPTIONS = { "labels", "tags", "xml", "quantity", "order", "dates" }

---@class pacile.TokenColumns
---@field texts pacile.Column[] the words first
---@field numbers pacile.Column[]
---@field target? pacile.Column
---@field are_trees? true the target holds heads
---@field relations? pacile.Column with those
---@field answer? fun(read: pacile.ReadSequence): any if it is not the list of tags
---@field predicted? integer so many of the last texts are another model's outputs
---@field fields pacile.SequenceField[]
---@field is_guessed? boolean nothing named the target
---@field key? pacile.Column of a table

---A file without names has the columns of the CoNLL file that `like` came from, with or without the tags.
---@param reading pacile.Reading
---@return (fun(name: string): pacile.Column?)?
local function finder_by_place(reading, like)
  local all, before, by_name, place = reading.header.columns, like.sequences.file, {}, 0
  if not before or reading.settings.ignore or #all ~= #before and #all ~= #before - 1 then
    return nil
  end
  for _, name in ipairs(before) do
    if #all == #before or name ~= (like.labels or {})[1] then
      place = place + 1
      by_name[name] = all[place]
    end
  end
  return function(name)
    return by_name[name]
  end
end

---The columns of `like`, if the file has them all. A table with a header must.
---@param reading pacile.Reading
---@param rest pacile.Column[]
---@return pacile.TokenColumns?
local function as_before(reading, like, rest)
  local find = reading.header.named and roles.finder(rest)
    or not reading.header.named and finder_by_place(reading, like)
  if not find then
    return nil
  end
  local found = { texts = {}, numbers = {}, target = like.labels and find(like.labels[1]) }
  for _, kind in ipairs { "texts", "numbers" } do
    for index, name in ipairs(like.sequences[kind]) do
      found[kind][index] = find(name)
      if not found[kind][index] then
        return reading.header.dialect ~= "conll" and not like.sequences.file
          and reading.source:refuse(nil, "the column %s is not there%s", check.show(name), roles.suggest(name, rest))
          or nil
      end
    end
  end
  return found
end

-- A few words among numbers are faults, which the scan then names.
---@param reading pacile.Reading
local function holds_text(reading, column)
  if column.type then
    return column.type ~= "numeric"
  end
  local is_marker, lead = markers.test(reading.settings), 0
  for _, written in ipairs(reading.header.sample(column)) do
    local cell = spelling.clean(written)
    lead = lead + (numbers.is_number(cell) and -1 or (cell == "" or is_marker(cell)) and 0 or 2)
  end
  return lead > 0
end

---Whether many of a column's cells are placeholders, and whether all are the same.
local function is_filler(sample)
  local fillers, is_constant = 0, sample[2] ~= nil and sample[1] ~= "O"
  for _, cell in ipairs(sample) do
    fillers, is_constant = fillers + (cell:find("^[-_*]?$") and 1 or 0), is_constant and cell == sample[1]
  end
  return 5 * fillers > #sample, is_constant
end

---The place of the tags: last, but for columns of placeholders that follow them.
---@param reading pacile.Reading
---@param rest pacile.Column[]
---@param inputs integer the fewest columns before it
local function place_of_tags(reading, rest, inputs)
  local last = #rest
  for place = #rest, inputs + 1, -1 do
    local sample = reading.header.sample(rest[place])
    local has_fillers, is_constant = is_filler(sample)
    if not has_fillers then
      return (place == last or spans.are_spelt(sample)) and place or last
    end
    last = is_constant and place == last and place > inputs + 1 and place - 1 or last
  end
  return last
end

---@param reading pacile.Reading
---@param rest pacile.Column[]
---@param target? pacile.Column
---@return pacile.TokenColumns
local function by_content(reading, rest, target)
  local header, like = reading.header, reading.like and reading.like.sequences
  local found, wanted = { texts = {}, numbers = {}, target = target }, like and #like.texts + #like.numbers or 1
  if header.words then
    local kept = roles.listed(reading, "keep")
    kept[header.words] = true
    found.target = target or header.tags or rest[#rest] ~= header.words and rest[#rest] or nil
    local others = {}
    for _, column in ipairs(rest) do
      others[column] = not kept[column]
    end
    rest = roles.without(rest, others)
  elseif not target and #rest > wanted then
    local place = place_of_tags(reading, rest, wanted)
    found.target, found.is_guessed, rest = rest[place], not like, table.move(rest, 1, place - 1, 1, {})
    if header.named and not like and not header.marks then
      reading.source:warn({ column = found.target }, "the last column is read as the tags; target names another")
    end
  end
  local listed = check.merge(roles.listed(reading, "text"), roles.listed(reading, "categorical"))
  for _, column in ipairs(rest) do
    local is_text = like and not like.numbers[1] or listed[column] or holds_text(reading, column)
    table.insert(is_text and found.texts or found.numbers, column)
  end
  return found
end

---@param reading pacile.Reading
---@param found pacile.TokenColumns
local function check_counts(reading, found)
  local source, like, texts = reading.source, reading.like and reading.like.sequences, #found.texts
  for _, column in ipairs(found.texts) do
    if column == found.target then
      source:refuse({ column = column }, "this column can't hold both the tags and an input")
    end
  end
  if found.key and found.target == found.key then
    source:refuse({ column = found.key }, "this column can't both join the rows and hold their tags")
  elseif like and (texts ~= #like.texts or #found.numbers ~= #like.numbers) then
    source:refuse(nil, "each token has %d columns of text and %d of numbers, but should have %d and %d%s", texts,
      #found.numbers, #like.texts, #like.numbers,
      reading.header.dialect == "conll" and #reading.header.columns > 2 and "; is it one token a line?" or "")
  elseif texts + #found.numbers == 0 then
    source:refuse(nil, "no column is left for the tokens%s",
      found.target and ", as " .. check.show(found.target.name) .. " holds the tags" or "")
  end
end

---Whether each record is a token.
---@param reading pacile.Reading
---@return boolean
function columns.are_tokens(reading)
  local like = reading.like and reading.like.sequences
  return (reading.header.marks or reading.settings.sequence or like and like.key) ~= nil
end

---@param reading pacile.Reading
---@return pacile.TokenColumns
function columns.assign(reading)
  local source, settings, header, like = reading.source, reading.settings, reading.header, reading.like
  for _, option in ipairs(FOREIGN_OPTIONS) do
    if settings[option] then
      source:refuse(nil, "%s does not go with sequences; name the column of tags with target", check.show(option))
    end
  end
  if like and not like.sequences then
    source:refuse(nil, "these are sequences of tokens, but like has none")
  elseif not header.sample then
    source:refuse(nil, "sequence joins the rows of a table, so it needs CSV, TSV, ARFF or JSON")
  end
  local key = not header.marks and roles.column(reading, "sequence", settings.sequence or like and like.sequences.key)
    or nil
  local target = settings.target and roles.column(reading, "target", settings.target)
  local own_fields = fields.find(reading, like and not header.named and finder_by_place(reading, like) or reading.find)
  local taken, of_trees = roles.listed(reading, "ignore"), trees.columns(reading, target)
  if of_trees then
    return check.merge(of_trees, { fields = own_fields })
  end
  for _, field in ipairs(own_fields) do
    taken[field.column or false] = true
  end
  for _, column in ipairs(header.columns) do
    -- A column with no name numbers the rows, as pandas and R write it.
    taken[column] = taken[column] or column == key or column == target or column == reading.unit.groups
      or column == reading.unit.time or column.unnamed or column.counts_tokens or column.is_of_sequence
  end
  local rest = roles.without(header.columns, taken)
  local found = like and as_before(reading, like, rest)
  local predicted = settings.predicted and roles.column(reading, "predicted", settings.predicted[1])
  if like and not found and like.given or predicted and (settings.predicted[2] or like and not like.given) then
    source:refuse(nil, "the predicted tags must be in one column, which stands where it did for the model")
  elseif not found then
    -- Given tags are the last column of text.
    found = by_content(reading, roles.without(rest, { [predicted or false] = true }), target)
    found.texts[#found.texts + 1], found.predicted = predicted, predicted and 1
  end
  ---@cast found pacile.TokenColumns
  found.key, found.target, found.fields = key, target or found.target, own_fields
  check_counts(reading, found)
  return found
end

---Has the scanner keep what it takes to join the tokens, and to write their lines back.
---@param reading pacile.Reading
---@param found pacile.TokenColumns
function columns.prepare(reading, found)
  local header, keeps_lines = reading.header, reading.settings.every_line
  for _, column in ipairs(found.numbers) do
    cells.assign(reading, column, cells.number)
  end
  local kept = keeps_lines and (header.lines and { header.lines } or found.key and check.merge(header.columns)) or {}
  for _, field in ipairs(found.fields) do
    kept[#kept + 1] = field.column or header.lines
  end
  for _, list in ipairs { found.texts, { found.key or header.marks }, { found.target, found.relations }, kept } do
    for _, column in ipairs(list) do
      cells.capture(reading, column)
    end
  end
  cells.capture_lines(reading)
end

return columns
