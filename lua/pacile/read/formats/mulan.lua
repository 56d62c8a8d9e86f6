-- Mulan's XML, which names the label columns and may nest them.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local files = require "pacile.support.files"
local limits = require "pacile.read.limits"
local refusal = require "pacile.read.refusal"
local roles = require "pacile.read.roles"
local source = require "pacile.read.source"
local spelling = require "pacile.data.spelling"
local walk_xml = require "pacile.read.formats.xml"

local mulan = {}

---@param xml pacile.Source
local function whole_text(xml)
  local chunks = {}
  while xml:more() do
    if xml.bytes > limits.xml_bytes then
      xml:refuse(nil, "the XML is longer than %d bytes", limits.xml_bytes)
    end
    chunks[#chunks + 1] = xml:text()
    xml:advance(#xml:text())
  end
  return table.concat(chunks)
end

---@param xml pacile.Source
---@param reading pacile.Reading
---@return pacile.AnswerColumns
local function read_labels(xml, reading)
  local columns, parent_of = {}, {}
  walk_xml(xml, whole_text(xml), function(element, attributes, parent)
    local name = attributes.name
    if element ~= "label" then
      return parent
    elseif not name then
      return nil, "a label has no name"
    end
    local column = reading.find(name)
    if not column then
      return nil, ("the label %s is not a column of %s%s"):format(check.show(name), reading.source.name,
        roles.suggest(name, reading.header.columns))
    elseif parent_of[column] ~= nil then
      return nil, ("the label %s is listed twice"):format(check.show(name))
    end
    columns[#columns + 1], parent_of[column] = column, parent or false
    return column
  end)
  if #columns == 0 then
    xml:refuse(nil, 'there is no <label name="..."> for %s', reading.source.name)
  end
  table.sort(columns, function(a, b)
    return a.index < b.index
  end)
  local places, parents, nested = {}, {}, false
  for place, column in ipairs(columns) do
    places[column] = place
  end
  for place, column in ipairs(columns) do
    parents[place], nested = places[parent_of[column]] or 0, nested or parent_of[column]
  end
  return { form = "labels", columns = columns, parents = nested and parents or nil }
end

---The labels that the option `xml` names, as a path or as the XML itself.
---@param reading pacile.Reading
---@return pacile.AnswerColumns?
function mulan.from_option(reading)
  local given = reading.settings.xml
  if not given then
    return nil
  elseif spelling.clean(given:sub(1, 200):match("^[^<]*")) == "" and given:find("<", 1, true) then
    return read_labels(source.of_text(given, "the XML"), reading)
  end
  files.require_access("reading an XML file")
  local xml, problem = source.open(given)
  if not xml then
    return refusal.throw(problem --[[@as string]])
  end
  return compat.closing(xml, read_labels, reading)
end

---The labels in NAME.xml beside NAME.arff, or beside a part of it such as NAME-train.arff.
---@param reading pacile.Reading
---@return pacile.AnswerColumns?
function mulan.from_neighbour(reading)
  local path = reading.settings.xml == nil and reading.source.path
  if not path then
    return nil
  end
  local stem = reading.source.stem
  local whole, part = stem:match("^(.*)[-_.]([A-Za-z]+)[0-9]*$")
  local parts = { train = true, test = true, valid = true, validation = true, dev = true }
  local is_part = parts[spelling.lower(part or "")]
  for _, base in ipairs { stem, is_part and whole or nil } do
    local xml = source.open(base .. ".xml") or source.open(base .. ".XML")
    if xml then
      return compat.closing(xml, read_labels, reading)
    end
  end
  return nil
end

return mulan
