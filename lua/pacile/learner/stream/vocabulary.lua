-- A stream's vocabulary. Counting words takes far less memory than learning, so it sees far more texts than the sample.
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local text = require "pacile.features.text"

-- The share of the memory for the texts, and what each takes beside its bytes.
local MEMORY_SHARE, TEXT_BYTES = 0.15, 200

---@param data pacile.Data
---@return number
local function bytes_per_row(data)
  local bytes = 0
  for _, column in ipairs(dataset.raw(data).texts) do
    for _, entry in ipairs(column) do
      bytes = bytes + #entry + TEXT_BYTES
    end
  end
  return bytes / data:size()
end

---@param context pacile.StreamContext
---@param old pacile.Step the sample's, of the kind "text"
---@param terms integer
---@return pacile.Step
return function(context, old, terms)
  local job, first, own = context.job, context.first, {}
  local share = job.comm:broadcast(function()
    return MEMORY_SHARE * job.budget / (bytes_per_row(first.sample) * first.learnt_rows)
  end)
  first.each("counting words", function(data, draws)
    local columns = dataset.raw(data).texts --[[@as string[][] ]]
    for row, draw in ipairs(draws) do
      if draw < share then
        own[#own + 1] = { draw = draw }
        for index, column in ipairs(columns) do
          own[#own][index] = column[row]
        end
      end
    end
  end)
  local parts = job.comm:gather(own)
  return job.comm:broadcast(function()
    local rows, columns = {}, {}
    for _, part in ipairs(parts) do
      table.move(part, 1, #part, #rows + 1, rows)
    end
    -- A counter that is full takes no new terms, so the order must not depend on the ranks.
    table.sort(rows, function(a, b)
      return a.draw < b.draw
    end)
    for index in ipairs(old.vocabularies) do
      columns[index] = {}
      for row, texts in ipairs(rows) do
        columns[index][row] = texts[index]
      end
    end
    local given = { words = old.words, characters = old.characters, terms = terms }
    return rows[1] and text.fit(columns, check.settings("features.text", given, text.validators), job.progress) or old
  end)
end
