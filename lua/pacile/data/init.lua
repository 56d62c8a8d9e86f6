-- The public ways to make a data set from Lua values.
local align = require "pacile.data.align"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"

local data = { concat = align.concat, missing = core.matrix.missing }

local FIELDS = {
  x = check.required(check.rule(check.matrix.expects, check.matrix.accepts)),
  y = check.rule("a matrix or a list with an answer for each row", check.matrix.accepts),
  feature_names = check.table,
  label_names = check.table,
  class_names = check.table,
  parents = check.table,
  groups = check.table,
}

---A data set from matrices or tables. It shares the matrices that it is given.
---@param fields { x: pacile.Rows, y: any, feature_names?: string[], label_names?: string[], class_names?: string[] }
---@return pacile.Data
function data.new(fields)
  return dataset.from(check.settings("data.new", fields, FIELDS), "data.new")
end

return data
