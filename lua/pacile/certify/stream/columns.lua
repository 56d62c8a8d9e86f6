-- Makes one set of columns from several files. The reader judges each file alone, so a column can look like an
-- identifier in a short file, or be empty in one. Such a file is surveyed again, and told what the others found.
local align = require "pacile.data.align"
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local layout = require "pacile.data.layout"
local refusal = require "pacile.read.refusal"
local sources = require "pacile.certify.stream.sources"

local columns = {}

local PRECEDENCE = { numbers = 1, categories = 2, text = 3 }

---@param schema pacile.Schema
---@return table<string, string> kinds by name
local function kinds_in(schema)
  local kinds = {}
  for _, name, _, categories in layout.features(schema) do
    kinds[name] = not schema.base and (categories and "categories" or "numbers") or nil
  end
  for _, name in ipairs(schema.texts or {}) do
    kinds[name] = "text"
  end
  return kinds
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
    if not own[name] and not left_out[name] then
      refusal.throw(("%s has no column %s, which another file has; leave it out with ignore"):format(source.name,
        check.show(name)))
    elseif own[name] ~= wanted[name] then
      local given = options[option]
      further[option] = further[option] or type(given) == "table" and check.merge(given) or { given }
      table.insert(further[option], name)
    end
  end
  local again = next(further) and source.survey(further) or survey
  for name, kind in next, kinds_in(again.schema) do
    if kind ~= "numbers" and own[name] == "numbers" then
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
  return check.merge(schema, { width = full.width, names = full.names, categories = categories })
end

---The features that any of the files has, in the order of the first that has each.
---@param surveys pacile.SourceSurvey[]
---@return pacile.Schema
local function all_features(surveys)
  local first, names, categories, seen, ignored = surveys[1].schema, {}, {}, {}, {}
  for _, survey in ipairs(surveys) do
    for _, name, _, listed in layout.features(survey.schema) do
      if not seen[name] then
        names[#names + 1], seen[name] = name, true
        categories[#categories + 1] = listed and check.merge(listed, { column = #names })
      end
    end
  end
  for _, name in ipairs(first.ignored or {}) do
    ignored[#ignored + 1] = not seen[name] and name or nil
  end
  return check.merge(first, { width = #names, names = names, categories = categories, ignored = ignored })
end

---@param list pacile.RowSource[]
---@param surveys pacile.SourceSurvey[] reconciled
---@return pacile.Schema
function columns.unite(list, surveys)
  local united = surveys[2] and surveys[1].schema.names and all_features(surveys) or surveys[1].schema
  for index = 2, #surveys do
    local own, name = surveys[index].schema, list[index].name
    local fits, result = catch(align.unite, united, united.names and own.names and widened(own, united) or own, name)
    united = fits and result or refusal.throw(sources.without_position(result))
  end
  return united
end

return columns
