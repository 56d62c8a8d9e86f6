-- What ARFF and CSV share: named columns, labels from Mulan's XML, and lists of tags.
local check = require "pacile.support.check"
local features = require "pacile.read.features"
local limits = require "pacile.read.limits"
local mulan = require "pacile.read.formats.mulan"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"

local tabular = {}

---@param source pacile.Source
---@param count integer
function tabular.check_width(source, count)
  if count > limits.columns then
    source:refuse({ line = source.line }, "there are more than %d columns", limits.columns)
  end
end

local function rename_repeats(source, columns)
  local taken, seen = {}, {}
  for _, column in ipairs(columns) do
    taken[column.name] = true
  end
  for _, column in ipairs(columns) do
    local name = column.name
    while seen[name] and taken[column.name] do
      seen[name] = seen[name] + 1
      column.name = ("%s.%d"):format(name, seen[name])
    end
    if seen[name] then
      source:warn({ column = column }, "renamed, because an earlier column is called %s too", check.show(name))
    end
    seen[name], taken[column.name] = seen[name] or 1, true
  end
end

local function tag_splitter(separator)
  local marks = separator and (separator:find("[ \t]") and separator or "%" .. separator) or ",;|"
  local pattern = "[^" .. marks .. "]+"
  return function(text)
    -- Python and JSON write a list as ['a', 'b'].
    local inside, tags = text:match("^%[(.*)%]$"), {}
    for item in (inside or text):gmatch(pattern) do
      local tag = spelling.trim(item)
      tag = inside and (tag:match("^'(.*)'$") or tag:match('^"(.*)"$')) or tag
      tags[#tags + 1] = tag ~= "" and tag or nil
    end
    return tags
  end
end

---Completes a header.
---@param source pacile.Source
---@param settings table<string, any>
---@param header table
---@return pacile.Header
function tabular.header(source, settings, header)
  rename_repeats(source, header.columns)
  return check.merge({
    features = features,
    assign_roles = roles.assign,
    find_labels = mulan.from_option,
    split_tags = tag_splitter(settings.tag_separator),
  }, header)
end

return tabular
