-- The scorer of rows of items. Its steps give each item one number, whatever its row. Its scores are a list with a
-- pacile.PartScores for each row.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local inputs = require "pacile.data.inputs"
local items = require "pacile.data.inputs.items"
local layout = require "pacile.data.layout"
local runtime_module = require "pacile.support.runtime_module"
local steps = require "pacile.features.steps"
local vector = require "pacile.runtime.math.vector"

---@class pacile.PartsHead
---@field kind "parts"
---@field fill pacile.Matrix what a missing cell of each of an item's columns becomes
---@field steps pacile.Step[]
---@field of_item table as much of a model's state as it takes to score an item
---@field given? integer the column of another model's scores

local parts = {
  -- A block is then a few hundred rows.
  widest = 1 << 13,
  saved = { fill = check.required(envelope.matrix), steps = check.required(steps.saved) },
}

---@param head pacile.PartsHead
function parts.validate(head, _, loss, schema)
  if not (loss.parts and schema.items) or (loss.output == "pairs") ~= (schema.pair ~= nil) then
    check.fail("a scorer of parts needs rows of items, and a loss that suits them, not the %s", loss.title)
  end
  local width = layout.x_columns(schema.items)
  local widths, widest = steps.widths(head.steps, width, { width = width, schema = schema.items })
  if not check.has_shape(head.fill, 1, width) or widths[#widths] ~= 1 then
    check.fail("the model must give one score for an item of %d columns", width)
  end
  core.matrix.check_cells(head.fill, "the row of column means")
  head.given = schema.items.given and items.score_column(schema.items)
  head.of_item = head.of_item or { schema = schema.items, fill = head.fill, steps = head.steps, widths = widths,
    widest = widest, head = { weights = core.matrix.identity(1) } }
end

---It takes the score that another model gave each item.
---@param schema pacile.Schema
---@return pacile.PartsHead?
function parts.passing_on(schema)
  return schema.items and { kind = "parts", fill = core.matrix.zeros(1, layout.x_columns(schema.items)),
    steps = { { kind = "select", columns = { items.score_column(schema.items) }, sparse = false } } }
end

---@param own pacile.ItemRow
---@param gains number[]
---@return pacile.PartScores
function parts.of_row(own, gains)
  local function content(place)
    local texts = {}
    for index, list in ipairs(own.texts or {}) do
      texts[index] = list[place]
    end
    return own.x:row(place), texts
  end
  return { gains = vector.round(gains), items = own, content = content }
end

---@param column pacile.ItemRow[]
---@param all number[] a gain for each of their items
---@return pacile.PartScores[]
function parts.by_row(column, all)
  local scores, last = {}, 0
  for row, count in ipairs(items.counts(column)) do
    scores[row], last = parts.of_row(column[row], table.move(all, last + 1, last + count, 1, {})), last + count
  end
  return scores
end

---@param head pacile.PartsHead
function parts.scores(head, _, raw, scores_of)
  local all = items.stack(raw.items[1])
  if head.given and core.matrix.check_cells(all.x:select_columns { head.given }, "x", true) > 0 then
    check.fail("an item has no score; fill it in, as leaving such items out would flatter the model")
  end
  local gains = batch.in_blocks(all.x:shape(), head.of_item.widest, function(first, last)
    return scores_of(head.of_item, inputs.slice(all, first, last))
  end)
  return parts.by_row(raw.items[1], gains:column(1))
end

---@param head pacile.PartsHead
function parts.store(head)
  return { kind = head.kind, fill = head.fill, steps = steps.store(head.steps) }
end

---@param head pacile.PartsHead
function parts.export(head, scoring)
  return runtime_module.new("pacile.runtime.items.scorer",
    { score = scoring.of(head.of_item), given = head.given })
end

---@param head pacile.PartsHead
function parts.probe(head)
  return steps.probes(head.steps)
end

return parts
