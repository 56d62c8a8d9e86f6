-- Which columns of a file of tokens hold the words, the further inputs, the tags and the groups.
local check = require "pacile.support.check"
local roles = require "pacile.read.roles"

local columns = {}

---@class pacile.TokenColumns
---@field all pacile.Column[]
---@field inputs pacile.Column[] the words first
---@field target? pacile.Column
---@field group? pacile.Column

---What `roles` needs of a reading, to find the columns that options name.
---@param source pacile.Source
---@param settings table<string, any>
---@param all pacile.Column[]
---@return pacile.Reading
function columns.lookup(source, settings, all)
  return { source = source, settings = settings, header = { columns = all }, find = roles.finder(all) }
end

---@param names string[]
---@return pacile.Column[]
local function named(names)
  local all = {}
  for index, name in ipairs(names) do
    all[index] = { index = index, name = name }
  end
  return all
end

---@param list pacile.Column[]
---@return string[]
function columns.names(list)
  local names = {}
  for index, column in ipairs(list) do
    names[index] = column.name
  end
  return names
end

---@param count integer
---@return string[]
function columns.numbered(count)
  local names = {}
  for index = 1, count do
    names[index] = tostring(index)
  end
  return names
end

---The inputs of `like`: in their old places, with or without the tags, or else first in the line.
---@return pacile.Column[]? inputs nil where they don't stand in their old places
---@return pacile.Column? target
local function as_before(lookup, like, has_names)
  local all, before, target = lookup.header.columns, like.sequences.file, like.labels and like.labels[1]
  local find = lookup.find
  if before and not has_names and (#all == #before or #all == #before - 1) then
    local by_name, place = {}, 0
    for _, name in ipairs(before) do
      if name ~= target or #all == #before then
        place = place + 1
        by_name[name] = all[place]
      end
    end
    find = function(name)
      return by_name[name]
    end
  elseif not has_names then
    return nil
  end
  local inputs = {}
  for index, name in ipairs(like.sequences.texts) do
    inputs[index] = find(name)
    if not inputs[index] then
      return nil
    end
  end
  return inputs, target and find(target)
end

---@class pacile.TokenLayout
---@field names string[]
---@field named? boolean the names are more than positions
---@field inputs? string[] unless all the other columns are
---@field target? string unless the last column is

---@param source pacile.Source
---@param settings table<string, any>
---@param layout pacile.TokenLayout
---@param line integer the first with a token
---@return pacile.TokenColumns
function columns.assign(source, settings, layout, line)
  local all, like = named(layout.names), settings.like
  local lookup = columns.lookup(source, settings, all)
  local taken = roles.listed(lookup, "ignore")
  local group = settings.groups and settings.groups ~= "document" and roles.column(lookup, "groups", settings.groups)
    or nil
  local target = settings.target and roles.column(lookup, "target", settings.target)
  local inputs, old_target
  if like and not next(taken) then
    inputs, old_target = as_before(lookup, like, layout.named)
  end
  taken[group or false], taken[target or false] = true, true
  local rest = roles.without(all, taken)
  if inputs then
    target = target or old_target
  elseif layout.inputs then
    local kept = roles.listed(lookup, "keep")
    inputs, target = {}, target or lookup.find(layout.target)
    for _, name in ipairs(layout.inputs) do
      kept[lookup.find(name)] = true
    end
    for _, column in ipairs(rest) do
      inputs[#inputs + 1] = kept[column] and column or nil
    end
  else
    target = target or #rest > (like and #like.sequences.texts or 1) and table.remove(rest) or nil
    inputs = rest
  end
  for _, column in ipairs(inputs) do
    if column == target then
      source:refuse({ column = column }, "this column can't hold both the tags and an input")
    end
  end
  if like and (#inputs ~= #like.sequences.texts or like.sequences.numbers[1]) then
    source:refuse({ line = line }, "each token has %d inputs here, but should have %d of text and %d numbers%s",
      #inputs, #like.sequences.texts, #like.sequences.numbers, #all > 2 and "; is it one token a line?" or "")
  elseif #inputs == 0 then
    source:refuse({ line = line }, "no column is left for the tokens%s",
      target and ", as " .. check.show(target.name) .. " holds the tags" or "")
  end
  return { all = all, inputs = inputs, target = target, group = group }
end

return columns
