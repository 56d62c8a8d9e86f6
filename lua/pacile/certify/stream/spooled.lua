-- A copy of a stream's batches in the temporary file, so that later passes need not read its files again.
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local report_progress = require "pacile.support.progress"

---@param rows pacile.StreamedRows
---@return fun(batch: pacile.Batch) add each batch of one pass; all have the same columns
---@return pacile.Batches copy
return function(rows)
  local records, count, schema = {}, 0, nil
  local function add(batch)
    local parts = dataset.parts(dataset.compacted(batch.data))
    schema, count = parts.schema, count + batch.data:size()
    parts.schema, parts.warnings, parts.topics = nil, nil, nil
    records[#records + 1] = rows.spool:add { parts, batch.positions:get(1, 1) }
  end
  local function each(_, stage, visit)
    local done = 0
    for _, record in ipairs(records) do
      report_progress(rows.progress, stage, done, count)
      local parts, first = table.unpack(rows.spool:read(record))
      parts.schema, done = schema, done + parts.x:shape()
      visit { data = dataset.wrap(parts), positions = core.matrix.range(first, (parts.x:shape())) }
    end
  end
  local function claim_warnings()
    return rows:claim_warnings()
  end
  return add, setmetatable({ each = each, claim_warnings = claim_warnings }, { __index = rows })
end
