-- The training rows, as a learner sees them. In memory that is all of them. Of a stream it is two samples, and passes
-- over the rest. Only those rows decide how large the samples are, and how they are stored.
local align = require "pacile.data.align"
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local math_batch = require "pacile.math.batch"
local reservoir = require "pacile.data.reservoir"

-- The bytes that learning takes for a row, for a non-zero cell, and for an output.
local ROW_BYTES, CELL_BYTES, OUTPUT_BYTES, MOST_OUTPUTS = 200, 50, 40, 100
-- The shares of the memory for the sample, and for the rows that tune what is fitted on all the others.
local SAMPLE_BUDGET_SHARE, TUNING_BUDGET_SHARE = 0.35, 0.1
local MOST_TUNING_SHARE, TUNING_UNITS = 0.1, 30000
-- With fewer groups than this, too few would be set aside, so rows are.
local FEWEST_GROUPS = 100
local DENSE_FROM = 0.15

---@param parted pacile.Partitioned
---@param drawn? pacile.Batch in random order, with a sparse x
---@return pacile.Data?
local function as_sample(parted, drawn)
  if not drawn then
    return nil
  end
  local parts = dataset.parts(drawn.data)
  local rows, columns = parts.x:shape()
  parts.x = parts.x:count_nonzero() >= DENSE_FROM * rows * columns and parts.x:to_dense() or parts.x
  parts.shuffled = true
  return copies.as_groups(parted, dataset.wrap(parts))
end

---Both samples as one, in the order that they would have in memory.
---@param made pacile.Split
---@param first? pacile.Batch
---@param second? pacile.Batch
---@return pacile.Batch?
local function joined(made, first, second)
  if not (first and second) then
    return first or second
  end
  local both = {
    data = align.concat { first.data, second.data },
    positions = core.matrix.stack { first.positions, second.positions },
  }
  return batches.select(both, made:shuffle(both, math_batch.range(1, both.data:size())))
end

---Parts a batch's training rows into those to learn from and those to tune on. With time, those are the latest.
---@param parted pacile.Partitioned
---@return fun(batch: pacile.Batch): integer[], integer[], pacile.Matrix
---@return number tuning_share
local function roles_in(parted)
  local made = parted.split
  local by_units = made.unit ~= "group" or made.units >= FEWEST_GROUPS
  local units = (by_units and made.units or parted.rows.count) * made.training_share
  local share = math.min(MOST_TUNING_SHARE, TUNING_UNITS / units)
  local border = made:boundary_at(made.training_share * (1 - share))
  return function(batch)
    local order, learnt, tuning = made:row_draws(batch, "order"), {}, {}
    local draws, unit_draws = order:column(1), made:draws(batch):column(1)
    for _, row in ipairs(copies.training(parted, batch)) do
      local tunes = by_units and unit_draws[row] >= border or not by_units and draws[row] * 2 ^ 26 % 1 < share
      table.insert(tunes and tuning or learnt, row)
    end
    return learnt, tuning, order
  end, share
end

---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return pacile.TrainingRows
local function of_stream(parted, job)
  local rows, roles, tuning_share = parted.rows, roles_in(parted)
  local outputs = rows.schema.classes and #rows.schema.classes or rows.schema.outputs
  local function new_reservoir(wanted, part, budget, most_outputs)
    return reservoir.new {
      share = (2 * wanted + 100) / (rows.count * parted.split.training_share * part),
      rows = wanted,
      bytes = budget * job.budget,
      costs = { row = ROW_BYTES + OUTPUT_BYTES * math.min(outputs, most_outputs), cell = CELL_BYTES,
        input = "learning" },
    }
  end
  local sample = new_reservoir(job.settings.sample_rows, 1 - tuning_share, SAMPLE_BUDGET_SHARE, MOST_OUTPUTS)
  local tuning = new_reservoir(2 * TUNING_UNITS, tuning_share, TUNING_BUDGET_SHARE, math.huge)
  local counts = { 0, 0 }
  rows:each("drawing a sample", function(batch)
    local learnt, set_aside, draws = roles(batch)
    sample:add(batch, draws, learnt)
    tuning:add(batch, draws, set_aside)
    counts = { counts[1] + #learnt, counts[2] + #set_aside }
  end)
  counts = rows.comm:sum_list(counts)
  local drawn, drawn_rows = sample:finish(rows, true)
  local aside, aside_rows = tuning:finish(rows, true)
  local training = { learnt_rows = math.floor(counts[1]), rows = math.floor(counts[1] + counts[2]) }
  training.is_whole = drawn_rows + aside_rows == training.rows
  if not training.is_whole and drawn_rows == 0 then
    check.fail("pacile.certify: too few of these rows fit in the sample; raise memory or sample_rows")
  end
  training.sample_rows, training.tuning_rows = training.is_whole and training.rows or drawn_rows, aside_rows
  training.sample = as_sample(parted, training.is_whole and joined(parted.split, drawn, aside) or drawn)
  training.tuning = not training.is_whole and as_sample(parted, aside) or nil

  function training.each(stage, visit)
    rows:each(stage, function(batch)
      local learnt, _, draws = roles(batch)
      if learnt[1] then
        visit(batch.data:select(learnt), draws:select_rows(learnt):column(1))
      end
    end)
  end
  return training
end

---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return pacile.TrainingRows
return function(parted, job)
  local whole = parted.rows.whole
  local rows = whole and parted.split:shuffle(whole, copies.training(parted, whole))
  local training = rows and { rows = #rows, sample_rows = #rows, is_whole = true } or of_stream(parted, job)
  if training.rows == 0 then
    parted.rows.refuse("there are too few different rows: none is left to learn from")
  elseif whole then
    training.sample = copies.as_groups(parted, dataset.shuffled(whole.data, rows --[[@as integer[] ]]))
  end
  return training
end
