-- The texts that mark a missing cell.
local check = require "pacile.support.check"
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local markers = {}

local USUAL = layout.positions {
  "?", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "null", "NULL", "Null",
  "\\N",
}
-- These are also the names of classes.
local IN_FEATURES = layout.positions { "None", "-", "--", ".", "\u{2013}", "\u{2014}" }

---All that mark a missing feature.
---@type table<string, integer>
markers.usual = check.merge(USUAL, IN_FEATURES)

---@param text string
---@param is_answer? boolean
---@return any
function markers.is_usual(text, is_answer)
  return USUAL[text] or (IN_FEATURES[text] and not is_answer)
end

---The texts that the option `missing` lists, now or when `like` was read.
---@param settings table<string, any>
---@return string[]?
function markers.listed(settings)
  return settings.missing or settings.remembered.missing
end

---A test for those texts, or else for the usual ones.
---@param settings table<string, any>
---@return fun(text: string, is_answer?: boolean): any
function markers.test(settings)
  if not markers.listed(settings) then
    return markers.is_usual
  end
  local listed = {}
  for _, marker in ipairs(markers.listed(settings) or {}) do
    listed[core.read.number(marker, ".") or spelling.clean(marker)] = true
  end
  return function(text)
    return listed[core.read.number(text, ".") or core.read.number(text, ",") or text]
  end
end

---The listed markers that are numbers. In ARFF, 0 and 1 also stand for truth values and omitted cells.
---@param settings table<string, any>
---@param dialect string
---@return number[]?
function markers.numbers(settings, dialect)
  local values = {}
  for _, marker in ipairs(settings.missing or {}) do
    local value = core.read.number(marker, ".") or core.read.number(marker, ",")
    values[#values + 1] = dialect ~= "libsvm" and (dialect == "csv" or value ~= 0 and value ~= 1) and value or nil
  end
  return values[1] and values
end

return markers
