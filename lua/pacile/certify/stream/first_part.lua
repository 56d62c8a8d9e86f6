-- The first part of a stream, as a learner sees it: two samples in memory, and passes over all the rest.
-- Only its own rows decide how large the samples are, and how they are stored.
local align = require "pacile.data.align"
local check = require "pacile.support.check"
local core = require "pacile.core"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local refusal = require "pacile.read.refusal"
local reservoir = require "pacile.certify.stream.reservoir"
local sources = require "pacile.certify.stream.sources"
local split = require "pacile.certify.stream.split"

-- The bytes that learning takes for a row, for a non-zero cell, for an output, and for a byte of other inputs.
local ROW_BYTES, CELL_BYTES, OUTPUT_BYTES, MOST_OUTPUTS = 200, 50, 40, 100
local INPUT_BYTES, OTHER_INPUT_BYTES = { sequences = 40 }, 100
-- The shares of the memory for the sample, and for the rows that tune what is fitted on all the others.
local SAMPLE_ROOM, TUNING_ROOM = 0.35, 0.1
local MOST_TUNING_SHARE, TUNING_UNITS = 0.1, 30000
-- With fewer groups than this, too few would be set aside, so rows are.
local FEWEST_GROUPS = 100
local DENSE_FROM = 0.15

---@param data pacile.Data with a sparse x
---@param most_outputs number beyond this many, the outputs are taken to be sparse
---@return number[]
local function learning_costs(data, most_outputs)
  local schema, raw = dataset.schema(data), dataset.raw(data)
  local outputs = math.min(most_outputs, schema.classes and #schema.classes or schema.outputs)
  local costs = (core.codec.split_sparse(data.x) * CELL_BYTES + (ROW_BYTES + OUTPUT_BYTES * outputs)):column(1)
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    for _, column in ipairs(raw[kind.name]) do
      for row, entry in ipairs(column) do
        costs[row] = costs[row] + (INPUT_BYTES[kind.name] or OTHER_INPUT_BYTES) * #(kind.text_of or tostring)(entry)
      end
    end
  end
  return costs
end

---@param data pacile.Data
---@param x pacile.Matrix
---@param groups? pacile.Groups
---@return pacile.Data
local function with(data, x, groups)
  local parts = dataset.parts(data)
  parts.x, parts.groups, parts.warnings = x, groups, nil
  return dataset.wrap(parts)
end

---@param data? pacile.Data
---@return pacile.Data?
local function as_sample(data)
  if not data then
    return nil
  end
  local rows, columns = data.x:shape()
  local is_dense = data.x:count_nonzero() >= DENSE_FROM * rows * columns
  local parts = dataset.parts(is_dense and with(data, data.x:to_dense(), data.groups) or data)
  parts.shuffled = true
  return dataset.wrap(parts)
end

---@param first pacile.FirstPart
---@param sample? pacile.Data
---@param tuning? pacile.Data
---@param seed integer
local function keep_samples(first, sample, tuning, seed)
  if first.is_whole and sample and tuning then
    local both = align.concat { sample, tuning }
    sample = cut.part(both, core.rng.new(seed):permutation(both:size()))
  end
  first.sample, first.tuning = as_sample(sample or tuning), not first.is_whole and as_sample(tuning) or nil
end

---@param rows pacile.StreamedRows
---@param parted pacile.Split
---@param job pacile.StreamJob
---@return pacile.FirstPart
return function(rows, parted, job)
  local share, most_rows, team = parted.first_share, job.settings.sample_rows, job.team
  local by_units = not parted.grouped or parted.units >= FEWEST_GROUPS
  local expected = rows.count * share
  local tuning_share = math.min(MOST_TUNING_SHARE, TUNING_UNITS / (by_units and parted.units * share or expected))

  ---@param batch pacile.Batch
  ---@return integer[] learnt
  ---@return integer[] tuning
  ---@return number[] draws
  local function roles(batch)
    local units, draws = parted:draws(batch), parted:row_draws(batch)
    if by_units then
      local border = share * (1 - tuning_share)
      return split.between(units, 0, border), split.between(units, border, share), draws
    end
    local learnt, tuning = {}, {}
    for _, row in ipairs(split.between(units, 0, share)) do
      table.insert(draws[row] * 2 ^ 26 % 1 < tuning_share and tuning or learnt, row)
    end
    return learnt, tuning, draws
  end

  local function new_reservoir(wanted, part, room, most_outputs)
    return reservoir.new {
      share = (2 * wanted + 100) / (expected * part),
      rows = wanted,
      bytes = room * job.room,
      costs = function(data)
        return learning_costs(data, most_outputs)
      end,
    }
  end
  local sample = new_reservoir(most_rows, 1 - tuning_share, SAMPLE_ROOM, MOST_OUTPUTS)
  local tuning = new_reservoir(2 * TUNING_UNITS, tuning_share, TUNING_ROOM, math.huge)
  local learnt_rows, tuning_rows = 0, 0
  rows:each("drawing a sample", function(batch)
    local learnt, set_aside, draws = roles(batch)
    local function pick(chosen)
      local data = batch.data:select(chosen)
      return with(data, data.x:to_sparse(), parted.grouped and parted:keys(batch):select_rows(chosen):column(1) or nil)
    end
    sample:add(learnt, draws, pick)
    tuning:add(set_aside, draws, pick)
    learnt_rows, tuning_rows = learnt_rows + #learnt, tuning_rows + #set_aside
    sources.add_warnings(rows, dataset.parts(batch.data))
  end)
  local counts = team:sum_list { learnt_rows, tuning_rows }
  local drawn, drawn_rows = sample:finish(team, rows.schema)
  local aside, aside_rows = tuning:finish(team, rows.schema)
  local first = { learnt_rows = math.floor(counts[1]), rows = math.floor(counts[1] + counts[2]) }
  first.is_whole = drawn_rows + aside_rows == first.rows
  if first.rows == 0 then
    refusal.throw("there are too few rows or groups to split: the first part got none")
  elseif not first.is_whole and drawn_rows == 0 then
    check.fail("pacile.certify: too few of these rows fit in the sample; raise memory or sample_rows")
  end
  first.sample_rows, first.tuning_rows = first.is_whole and first.rows or drawn_rows, aside_rows
  keep_samples(first, drawn, aside, job.settings.seed)

  function first.each(stage, visit)
    rows:each(stage, function(batch)
      local learnt, _, draws = roles(batch)
      local own = {}
      for place, row in ipairs(learnt) do
        own[place] = draws[row]
      end
      if learnt[1] then
        visit(batch.data:select(learnt), own)
      end
    end)
  end
  return first
end
