-- What is said of a sequence as a whole, as cells by column: any score, then an indicator for each subgroup. The
-- library uses this too.

---@class pacile.SequenceFields
---@field score? string the name of that field
---@field by? string and of the subgroup's
---@field places table<string, integer> of the subgroups
---@field width integer

---@param wanted pacile.SequenceFields
---@param fields? table<string, any>
---@param missing number
---@return table<integer, number>
return function(wanted, fields, missing)
  fields = fields or {}
  local score, place = fields[wanted.score], fields[wanted.by] ~= nil and wanted.places[tostring(fields[wanted.by])]
  local cells = { wanted.score and (type(score) == "number" and score - score == 0 and score or missing) }
  if place then
    cells[#cells + place] = 1
  end
  return cells
end
