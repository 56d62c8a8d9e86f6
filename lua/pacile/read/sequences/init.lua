-- Files in which a row is a sequence of tokens, as data sets.
local check = require "pacile.support.check"
local conll = require "pacile.read.sequences.conll"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local detect = require "pacile.read.sequences.detect"
local joined_rows = require "pacile.read.sequences.joined_rows"
local range = require("pacile.math.batch").range
local progress = require "pacile.support.progress"

local sequences = {}

---@class pacile.ReadSequence
---@field tokens pacile.Sequence
---@field tags? string[]
---@field group? string
---@field untagged integer the tokens whose tag is missing
---@field untagged_line? integer of the first of those
---@field lines? { text: string, token: integer?, is_header: boolean? }[] as they were, to be written back

---@class pacile.SequenceReader
---@field described pacile.SequenceColumns
---@field target? pacile.Column
---@field group? pacile.Column
---@field documents? integer
---@field next fun(self: pacile.SequenceReader): pacile.ReadSequence?
---@field rewrite fun(self: pacile.SequenceReader, line: string, cells: string[], names: string[]): string

---What a batch has as its field `echo`, with the private option `every_line`.
---@class pacile.Echo
---@field lines table[] those of each row
---@field reader pacile.SequenceReader

local REPORTED_SEQUENCES = 512
local FOREIGN_OPTIONS = { "labels", "tags", "xml", "quantity", "order", "dates" }

---@param reader pacile.SequenceReader
---@param settings table<string, any>
---@return pacile.Schema
local function describe(reader, settings)
  local like, cell_options = settings.like, check.merge(settings.remembered, settings.given_cell_options)
  if like and (like.outputs > 0 or not reader.target) then
    return like
  end
  return {
    width = 0,
    categories = {},
    outputs = reader.target and 1 or 0,
    labels = reader.target and { reader.target.name },
    groups = reader.documents and "document" or reader.described.key and reader.group and reader.group.name,
    group_noun = reader.documents and "document",
    time = settings.time or nil,
    cell_options = next(cell_options) and cell_options,
    sequences = like and like.sequences or reader.described,
  }
end

---A file has all of its tags or none.
---@param source pacile.Source
---@param reader pacile.SequenceReader
---@return fun(read: pacile.ReadSequence): string[]?
local function tag_checker(source, reader)
  local untagged, tagged
  return function(read)
    untagged, tagged = untagged or read.untagged > 0 and read, tagged or read.tags and read.untagged < #read.tags
    if untagged and tagged then
      source:refuse({ line = untagged.untagged_line, column = reader.target }, "the tag is missing; fill it in")
    end
    return tagged and read.tags or nil
  end
end

---@param source pacile.Source
---@param settings table<string, any>
---@param reader pacile.SequenceReader
---@return fun(most: integer): pacile.Data?
local function batches(source, settings, reader)
  local schema, checked_tags, total = describe(reader, settings), tag_checker(source, reader), 0
  return function(most)
    local column, y, groups, lines = {}, {}, {}, {}
    -- Whoever writes to a pipe may wait for an answer to each sequence.
    for row = 1, settings.every_line and source.live and 1 or most do
      if total % REPORTED_SEQUENCES == 0 then
        progress(settings.progress, "reading", source.bytes, source.size)
      end
      local read = reader:next()
      if not read then
        break
      end
      column[row], y[row], groups[row], lines[row], total = read.tokens, checked_tags(read), read.group, read.lines,
        total + 1
    end
    if total == 0 then
      source:refuse(nil, "there are no tokens")
    elseif not column[1] then
      return nil
    end
    local data = dataset.wrap {
      x = core.matrix.zeros(#column, 0),
      y = y[1] and y,
      schema = schema,
      inputs = { sequences = { column } },
      groups = #groups == #column and groups or nil,
      time = (settings.time or settings.time == nil and not groups[1] and schema.time)
        and range(total - #column + 1, total) or nil,
      warnings = source.warnings,
      topics = source.topics,
    }
    rawset(data, "echo", lines[1] and { lines = lines, reader = reader })
    return data
  end
end

---A function that gives a data set of the next sequences, or nil after the last. None if the file is of another kind.
---@param source pacile.Source
---@param settings table<string, any>
---@return (fun(most: integer): pacile.Data?)?
function sequences.open(source, settings)
  local format = detect(source, settings)
  if not format then
    return nil
  elseif settings.like and not settings.like.sequences then
    source:refuse(nil, "these are sequences of tokens, but like has none")
  end
  if settings.time and settings.time ~= true then
    source:refuse(nil, "sequences have no column of time; set time to true for their order in the file")
  end
  for _, option in ipairs(FOREIGN_OPTIONS) do
    if settings[option] then
      source:refuse(nil, "%s does not go with sequences; name the column of tags with target", check.show(option))
    end
  end
  local reader = format == "table" and joined_rows.open(source, settings)
    or conll.open(source, settings, format == "conllu")
  return batches(source, settings, reader)
end

return sequences
