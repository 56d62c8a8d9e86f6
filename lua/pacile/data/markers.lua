-- The texts that mark a missing cell.
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local words = require "pacile.data.words"

local markers = {}

local USUAL = layout.positions {
  "?", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "null", "NULL", "Null",
  "\\N",
}
-- These are also the names of classes.
local IN_FEATURES = layout.positions { "None", "-", "--", ".", "\u{2013}", "\u{2014}" }

---A test for the texts that the option `missing` lists, or else for the usual ones.
---@param settings table<string, any>
---@return fun(text: string, is_answer?: boolean): any
function markers.test(settings)
  if not settings.missing then
    return function(text, is_answer)
      return USUAL[text] or (IN_FEATURES[text] and not is_answer)
    end
  end
  local listed = {}
  for _, marker in ipairs(settings.missing) do
    listed[core.read.number(marker, ".") or words.clean(marker)] = true
  end
  return function(text)
    return listed[core.read.number(text, ".") or core.read.number(text, ",") or text]
  end
end

return markers
