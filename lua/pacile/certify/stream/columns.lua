-- Makes one set of columns from several files. The reader judges each file alone, so a column can look like an
-- identifier in a short file, or be empty in one. Such a file is surveyed again, and told what the others found.
-- Groups, time and columns that give the answer away hold for all the files if one shows them.
local align = require "pacile.data.align"
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local dates = require "pacile.data.dates"
local layout = require "pacile.data.layout"
local refusal = require "pacile.read.refusal"
local sources = require "pacile.certify.stream.sources"

local columns = {}

local PRECEDENCE = { numbers = 1, categories = 2, text = 3, dates = 4 }

---@param schema pacile.Schema
---@return table<string, string> kinds by name
local function kinds_in(schema)
  local kinds = {}
  for _, source in ipairs(schema.base and {} or layout.sources(schema)) do
    kinds[source.name] = source.text and "text" or source.date and "dates" or source.categories and "categories"
      or "numbers"
  end
  return kinds
end

---The schema whose unit all the files take. Time wins over groups, as in one file.
---@param surveys pacile.SourceSurvey[]
---@return pacile.Schema
local function unit_giver(surveys)
  local giver = surveys[1].schema
  for _, survey in ipairs(surveys) do
    local own = survey.schema
    giver = not giver.time and (own.time or own.groups and not giver.groups) and own or giver
  end
  return giver
end

---What each column is, if the files are taken together.
---@param surveys pacile.SourceSurvey[]
---@return table<string, string>
function columns.kinds(surveys)
  local all = {}
  for _, survey in ipairs(surveys) do
    for name, kind in next, survey.schema.names and kinds_in(survey.schema) or {} do
      all[name] = all[name] and PRECEDENCE[all[name]] > PRECEDENCE[kind] and all[name] or kind
    end
  end
  local giver = unit_giver(surveys)
  for _, survey in ipairs(surveys) do
    for _, column in ipairs(survey.schema.left_out or {}) do
      all[column.name] = nil
    end
    -- The time is no feature unless each file has some part of it that comes round.
    local time = type(giver.time) == "string" and survey.schema.time == giver.time and giver.time
    all[time or false] = time and kinds_in(survey.schema)[time] and all[time] or nil
  end
  all[giver.groups or false] = nil
  return all
end

local OPTIONS = { numbers = "keep", categories = "categorical", text = "text" }

---The survey of a file whose columns are of the wanted kinds, or else empty.
---@param source pacile.RowSource
---@param survey pacile.SourceSurvey
---@param wanted table<string, string>
---@param options table the user's, for the reader
---@return pacile.SourceSurvey
function columns.reconcile(source, survey, wanted, options)
  local own, left_out, further = kinds_in(survey.schema), layout.positions(survey.schema.ignored or {}), {}
  for _, name in ipairs(survey.schema.names and check.sorted_keys(wanted) or {}) do
    local option = OPTIONS[wanted[name]]
    local is_absent = not own[name] and not left_out[name]
    if is_absent and not survey.may_lack_columns then
      refusal.throw(("%s has no column %s, which another file has; leave it out with ignore"):format(source.name,
        check.show(name)))
    elseif option and not is_absent and own[name] ~= wanted[name] then
      local given = options[option]
      further[option] = further[option] or type(given) == "table" and check.merge(given) or { given }
      table.insert(further[option], name)
    end
  end
  local again = next(further) and source.survey(further) or survey
  for name, kind in next, kinds_in(again.schema) do
    if kind ~= "numbers" and own[name] == "numbers" and wanted[name] then
      refusal.throw(("%s: the column %s holds numbers here, and text in another file; list it in categorical, or the "
        .. "text in missing"):format(source.name, check.show(name)))
    end
  end
  return again
end

---The schema with the features of `full`, and its own categories for those that it has.
---@param schema pacile.Schema
---@param full pacile.Schema
---@return pacile.Schema
local function widened(schema, full)
  local own, categories = {}, {}
  for _, name, _, listed in layout.features(schema) do
    own[name] = listed
  end
  for column, name, _, listed in layout.features(full) do
    categories[#categories + 1] = listed and check.merge(own[name] or listed, { column = column })
  end
  return check.merge(schema, { width = full.width, names = full.names, categories = categories, dates = full.dates })
end

---The columns that are used, in the order of the first file that has each. A date has the parts that all leave it.
---@param surveys pacile.SourceSurvey[]
---@return pacile.UsedColumn[]
local function all_sources(surveys)
  local wanted, list, by_name = columns.kinds(surveys), {}, {}
  for _, survey in ipairs(surveys) do
    local kinds = kinds_in(survey.schema)
    for _, source in ipairs(layout.sources(survey.schema)) do
      local name, known, own = source.name, by_name[source.name], source.date
      if kinds[name] == wanted[name] and not known then
        list[#list + 1], by_name[name] = source, source
      elseif own and known then
        local skip = math.max(own.skip or 0, known.date.skip or 0)
        local last = math.max((own.skip or 0) + own.parts, (known.date.skip or 0) + known.date.parts)
        known.date = check.merge(known.date, { skip = skip > 0 and skip or nil, parts = last - skip })
      end
    end
  end
  return list
end

---The first file's schema, with the features and the findings of all.
---@param surveys pacile.SourceSurvey[]
---@return pacile.Schema
local function all_features(surveys)
  local all, used, giver = check.merge(surveys[1].schema), {}, unit_giver(surveys)
  local lists = { names = {}, categories = {}, dates = {}, texts = {}, text_places = {}, ignored = {}, left_out = {},
    few_groups = {} }
  for place, source in ipairs(all_sources(surveys)) do
    local column, date = { column = #lists.names + 1 }, source.date
    used[source.name] = true
    if source.text then
      lists.texts[#lists.texts + 1], lists.text_places[#lists.texts + 1] = source.name, place
    end
    lists.categories[#lists.categories + 1] = source.categories and check.merge(source.categories, column)
    lists.dates[#lists.dates + 1] = date and check.merge(date, column)
    for part = 1, date and date.parts or source.text and 0 or 1 do
      table.insert(lists.names, date and source.name .. "." .. dates.parts[(date.skip or 0) + part] or source.name)
    end
  end
  local listed = { ignored = check.merge(used), left_out = {}, few_groups = {} }
  for _, survey in ipairs(surveys) do
    for field, seen in next, listed do
      for _, entry in ipairs(survey.schema[field] or {}) do
        local name = type(entry) == "table" and entry.name or entry
        local is_new = not seen[name] and (field ~= "few_groups" or used[name])
        lists[field][#lists[field] + 1], seen[name] = is_new and entry or nil, true
      end
    end
  end
  for field, list in next, lists do
    all[field] = (list[1] or field == "names" or field == "categories" or field == "ignored") and list or nil
  end
  for _, field in ipairs(layout.unit_fields) do
    all[field] = giver[field]
  end
  all.width = #all.names
  return all
end

---@param list pacile.RowSource[]
---@param surveys pacile.SourceSurvey[] reconciled
---@return pacile.Schema
function columns.unite(list, surveys)
  local united = surveys[2] and surveys[1].schema.names and all_features(surveys) or surveys[1].schema
  for index = 2, #surveys do
    local own, name = surveys[index].schema, list[index].name
    local fits, result = catch(align.unite, united, united.names and own.names and widened(own, united) or own, name)
    united = check.merge(fits and result or refusal.throw(sources.without_position(result)),
      { left_out = united.left_out or own.left_out })
  end
  return united
end

return columns
