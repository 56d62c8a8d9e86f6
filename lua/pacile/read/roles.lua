-- Decides from the header and the options which columns hold answers, which are left out, and which are features.
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local roles = {}

---@class pacile.AnswerColumns
---@field form "labels"|"quantity"|"tags"|"target"
---@field columns pacile.Column[]
---@field parents? integer[]

local function loose(name)
  return (spelling.lower(spelling.clean(name)):gsub("[ _-]+", "_"))
end

---Finds a column by its name: as written, or else apart from case and spacing if only one column fits.
---@param columns pacile.Column[]
---@return fun(name: string): pacile.Column?
function roles.finder(columns)
  local exact, alike = {}, {}
  for _, column in ipairs(columns) do
    exact[column.name] = column
  end
  return function(name)
    if not exact[name] and next(alike) == nil then
      for _, column in ipairs(columns) do
        local key = loose(column.name)
        alike[key] = alike[key] == nil and column
      end
    end
    return exact[name] or alike[loose(name)] or nil
  end
end

---@param name string
---@param columns pacile.Column[]
---@return string
function roles.suggest(name, columns)
  local names = {}
  for index = 1, math.min(#columns, 5000) do
    names[index] = columns[index].name
  end
  local suggestion = #name <= 200 and check.suggest(name, names) or ""
  return #suggestion <= 300 and suggestion or ""
end

---Refuses an option that counts columns, where they have no order.
---@param reading pacile.Reading
---@param option string
function roles.need_order(reading, option)
  if reading.header.is_unordered then
    reading.source:refuse(nil, "JSON's fields have no order, so %s must give names", option)
  end
end

---The column that an option means by a name or a position.
---@param reading pacile.Reading
---@param option string
---@param key string|integer
---@return pacile.Column
function roles.column(reading, option, key)
  local all = reading.header.columns
  local column = type(key) == "string" and reading.find(key)
  local position = not column and tostring(key):find("^%-?[0-9]+$") and math.tointeger(tonumber(key))
  if position then
    roles.need_order(reading, option)
  end
  return column or position and all[position < 0 and #all + 1 + position or position]
    or reading.source:refuse(nil, "%s names the column %s, which is not there%s", option, check.show(key),
      roles.suggest(tostring(key), all))
end

---The set of columns that an option lists.
---@param reading pacile.Reading
---@param option string
---@return table<pacile.Column, boolean>
function roles.listed(reading, option)
  local set = {}
  for _, key in ipairs(reading.settings[option] or {}) do
    set[roles.column(reading, option, key)] = true
  end
  return set
end

---@param columns pacile.Column[]
---@param excluded table<pacile.Column, any>
---@return pacile.Column[]
function roles.without(columns, excluded)
  local rest = {}
  for _, column in ipairs(columns) do
    rest[#rest + 1] = not excluded[column] and column or nil
  end
  return rest
end

---So many columns from the left or, if negative, from the right.
---@param reading pacile.Reading
---@param columns pacile.Column[]
---@param count integer
---@param what string
---@return pacile.Column[]
function roles.from_side(reading, columns, count, what)
  if count >= #columns or count <= -#columns then
    reading.source:refuse(nil, "%s is %d, which leaves none of the %d columns as a feature", what, count, #columns)
  end
  local first = count > 0 and 1 or #columns + count + 1
  return table.move(columns, first, first + math.abs(count) - 1, 1, {})
end

local function by_count(reading, candidates, count)
  roles.need_order(reading, "labels")
  local named = {}
  for _, column in ipairs(candidates) do
    named[#named + 1] = not column.unnamed and column or nil
  end
  return roles.from_side(reading, named, count, "labels")
end

local function by_keys(reading, option)
  local columns, seen = {}, {}
  for index, key in ipairs(reading.settings[option]) do
    local column = roles.column(reading, option, key)
    if seen[column] then
      reading.source:refuse({ column = column }, "%s names this column twice", option)
    end
    columns[index], seen[column] = column, true
  end
  return { form = option, columns = columns }
end

local function from_options(reading, candidates)
  local settings = reading.settings
  local form = settings.tags and "tags" or settings.target and "target"
  if form then
    local is_quantity = form == "target" and reading.like and reading.like.quantities
    return { form = is_quantity and "quantity" or form, columns = { roles.column(reading, form, settings[form]) } }
  elseif type(settings.labels) == "number" then
    return { form = "labels", columns = by_count(reading, candidates, settings.labels) }
  elseif settings.labels or settings.quantity then
    return by_keys(reading, settings.labels and "labels" or "quantity")
  end
  return settings.xml and reading.header.find_labels(reading) or nil
end

---Whether the file's columns are matched to those of `like` by name. Texts always have names, if only numbers.
---@param reading pacile.Reading
---@return boolean
function roles.go_by_name(reading)
  local like = reading.like
  local lone_text = like and like.width == 0 and like.texts and like.texts[1]
  return (like and reading.header.named and (like.names or lone_text and reading.find(lone_text))) and true or false
end

local function form_of(like)
  return like.classes and "target" or like.tags and "tags" or like.quantities and "quantity" or "labels"
end

---The answers of `like` by name. A file may have all of those columns or none.
local function like_by_name(reading, like, ignored)
  local single = like.tags and reading.find(like.tags)
  local columns, absent = { single }, nil
  for _, name in ipairs(not single and like.labels or {}) do
    local column = reading.find(name)
    columns[#columns + 1] = not ignored[column] and column or nil
    absent = absent or not column and name
  end
  if #columns == 0 or ignored[single] or (absent and like.tags) then
    return nil
  elseif absent and reading.settings.answers ~= false then
    reading.source:refuse(nil, "the label %s is not there, though %s is; give all of the labels or none",
      check.show(absent), check.show(columns[1].name))
  end
  return { form = (single or not like.tags) and form_of(like) or "labels", columns = columns }
end

local function from_like(reading, candidates, ignored)
  local like, width = reading.like, layout.count_sources(reading.like)
  if like.labels and roles.go_by_name(reading) then
    return like_by_name(reading, like, ignored)
  elseif #candidates == width or reading.header.is_unordered and not like.labels then
    return nil
  end
  local answers = like.labels and reading.header.named and like_by_name(reading, like, ignored)
    or reading.header.find_labels(reading)
  if not answers and like.label_side and #candidates == width + math.abs(like.label_side) then
    return { form = form_of(like), columns = roles.from_side(reading, candidates, like.label_side, "labels") }
  end
  return answers
end

---Where the answers stand among the columns that are used: so many from the left or, if negative, from the right.
---@param columns pacile.Column[]
---@param features pacile.Column[]
---@return integer?
function roles.side(columns, features)
  for place = 2, #columns do
    if columns[place].index < columns[place - 1].index then
      return nil
    end
  end
  local is_left, is_right = true, true
  for _, feature in ipairs(features) do
    is_left = is_left and feature.index > columns[#columns].index
    is_right = is_right and feature.index < columns[1].index
  end
  return is_left and #columns or is_right and -#columns or nil
end

---@param reading pacile.Reading
---@return pacile.AnswerColumns? answers
---@return pacile.Column[] features
function roles.assign(reading)
  local ignored, like, unit = roles.listed(reading, "ignore"), reading.like, reading.unit
  for _, name in ipairs(like and not roles.go_by_name(reading) and like.ignored or {}) do
    ignored[reading.find(name) or false] = true
  end
  -- The subgroups must be read, even if they are not learnt from.
  local by = not reading.queries
    and (reading.settings.by and not like and roles.column(reading, "by", reading.settings.by)
    or like and like.by_only and reading.find(like.by_only))
  ignored[by or false] = nil
  ignored[unit.groups or false] = true
  ignored[false] = nil
  local candidates = roles.without(reading.header.columns, ignored)
  local answers = from_options(reading, candidates)
  if not answers and like and like.outputs > 0 then
    answers = from_like(reading, candidates, ignored)
  elseif not answers and not (like and #candidates == layout.count_sources(like)) then
    answers = reading.header.find_labels(reading)
  end
  local taken = {}
  for _, column in ipairs(answers and answers.columns or {}) do
    if ignored[column] or column == unit.time then
      reading.source:refuse({ column = column }, "this column holds labels, so it can't be in %s; "
        .. "name the labels that you want in labels",
        column == unit.groups and "groups" or column == unit.time and "time" or "ignore")
    end
    for _, option in ipairs { "text", "dates" } do
      if reading.settings[option] and roles.listed(reading, option)[column] then
        reading.source:refuse({ column = column }, "this column holds the answers, so it can't be in %s", option)
      end
    end
    column.is_answer, taken[column] = true, true
  end
  return answers, roles.without(candidates, taken)
end

return roles
