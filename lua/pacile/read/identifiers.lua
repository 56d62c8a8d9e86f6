-- Columns that say which row or entity this is, rather than what it is like.
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local identifiers = {}

local ROW_NUMBERS = layout.positions {
  "index", "idx", "row", "rowid", "row_number", "rownum", "rownames", "#", "no.", "unnamed: 0",
}
local KEYS = layout.positions { "id", "uuid", "guid" }
-- An entity's word, alone or with a suffix as in patient_nbr.
local ENTITIES = {}
for entity in ([[account animal author borrower buyer client company customer device doc document donor driver employee
  entity firm group household member merchant participant patient person player qid query respondent seller session
  speaker student subject user visitor writer]]):gmatch("[a-z]+") do
  for _, suffix in ipairs { "", "id", "uuid", "key", "no", "nr", "nbr", "num", "number", "name", "code", "ref" } do
    ENTITIES[entity .. suffix] = entity
  end
end
-- These may also name a column of free text.
local ALSO_TEXTS = layout.positions { "doc", "document", "query", "subject" }

---@param column pacile.Column
---@return boolean
function identifiers.names_rows(column)
  return ROW_NUMBERS[spelling.lower(column.name)] ~= nil or column.unnamed == true and column.index == 1
end

---Whether the name is one such as id, order_id or orderId.
---@param name string
---@return boolean
function identifiers.names_key(name)
  return (KEYS[spelling.lower(name)] or name:find("^[ _.-][Ii][Dd]", -3) or name:find("^[a-z]I[Dd]", -3)) ~= nil
end

---The entity in a name such as customer, PatientNo or session.user.name.
---@param name string
---@return string? entity
---@return boolean? may_be_text
function identifiers.entity_in(name)
  local words = spelling.lower(name:sub(-60)):gsub("[ _-]", "")
  local last, parent = ("." .. words):match("^.*%.(.*)$"), ("." .. words):match("^.*%.([^.]*)%.[^.]*$")
  return ENTITIES[last] or parent and ENTITIES[parent .. last], ALSO_TEXTS[last] ~= nil
end

---Whether cells could be names: no entity is numbered 2.5 or -3.
---@param texts string[]
---@return boolean
function identifiers.may_name(texts)
  for _, text in ipairs(texts) do
    local value = core.read.number(text, ".") or core.read.number(text, ",")
    if value and (value % 1 ~= 0 or value < -1) then
      return false
    end
  end
  return true
end

local function common_divisor(a, b)
  return b == 0 and a or common_divisor(b, a % b)
end

-- So many ties are expected of a measurement before none counts as proof. Its order is evidence too.
local TIES_IN_ORDER, TIES_SHUFFLED = 5, 14

---Whether whole numbers count the rows. Measurements this close together would have ties, however they are spread.
---@param values number[] of a sample, all different, in the file's order
---@param total integer the rows of the file
---@return boolean
function identifiers.is_counter(values, total)
  local low, high, step, rises = math.huge, -math.huge, 0, 0
  for place, value in ipairs(values) do
    local change = value - (values[place - 1] or value)
    low, high = math.min(low, value), math.max(high, value)
    step, rises = common_divisor(math.abs(change), step), rises + (change > 0 and 1 or 0)
  end
  local range, is_ordered = (high - low) / step + 1, rises == 0 or rises == #values - 1
  return math.abs(range - total) <= total / 100
    or #values * (is_ordered and total / TIES_IN_ORDER or #values / TIES_SHUFFLED) >= 2 * range
end

return identifiers
