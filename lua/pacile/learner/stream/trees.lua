-- Boosted trees on a stream. The rows are binned once, into buckets in the temporary file. Each round learns from
-- the next bucket, a uniform sample of the rows, whose histograms the ranks add up.
-- Those sums are exact, so the trees depend on neither the batches nor the ranks.
local bins = require "pacile.features.trees.bins"
local buckets = require "pacile.learner.stream.buckets"
local check = require "pacile.support.check"
local core = require "pacile.core"
local defaults = require "pacile.learner.trees.defaults"
local report_progress = require "pacile.support.progress"
local targets = require "pacile.learner.trees.targets"
local trees = require "pacile.features.trees"

local matrix = core.matrix

local BUCKET_ROWS, FEWEST_BUCKET_ROWS, MOST_BUCKETS = 250000, 20000, 64
-- The shares of the memory for rows that wait to be binned, for the bucket in hand, and for histograms.
local WAITING_SHARE, BUCKET_SHARE, HISTOGRAM_SHARE = 0.15, 0.35, 0.2
local MOST_WAITING_BYTES, MOST_BLOCK_BYTES, MOST_JOINED = 1 << 25, 1 << 22, 1000
-- A round must lower the tuning rows' squared error by this share to count as a gain.
local LEAST_GAIN = 1e-4

---@class pacile.StoredBlock
---@field rows integer
---@field codes pacile.SpoolRecord
---@field values pacile.SpoolRecord the targets
---@field scores pacile.SpoolRecord
---@field rounds integer that the scores include

---@class pacile.Boost
---@field job pacile.StreamJob
---@field binning pacile.Binning
---@field form pacile.TreeTargets without values
---@field outputs integer that are learnt
---@field rounds string[] the trees of each

---@param form pacile.TreeTargets
---@param wanted pacile.Matrix
---@return pacile.Matrix
local function values_of(form, wanted)
  if form.link == "identity" then
    return core.features.rescale(wanted:to_dense(), form.offset, form.start + form.scale)
  end
  return (form.link == form.learnt_link and wanted or wanted:select_columns { 1 }):to_dense()
end

---@param boost pacile.Boost
---@param rows integer
---@return pacile.Matrix
local function first_scores(boost, rows)
  return matrix.add_row(matrix.zeros(rows, boost.outputs), boost.form.start)
end

---@param boost pacile.Boost
---@param done integer rounds
---@return pacile.Ensemble of the later ones
local function trees_after(boost, done)
  return core.trees.ensemble(boost.binning, table.concat(boost.rounds, "", done + 1), "identity", boost.form.start, 1)
end

---@alias pacile.TrainingBlock { block: pacile.Block, means: pacile.Matrix, values: pacile.Matrix }

---Some stored blocks as one, with their scores brought up to date.
---@param boost pacile.Boost
---@param blocks pacile.StoredBlock[] whose scores include the same rounds
---@param recent pacile.Ensemble the trees since
---@return pacile.TrainingBlock
local function load(boost, blocks, recent)
  local spool, codes, means, values = boost.job.spool, {}, {}, {}
  for index, stored in ipairs(blocks) do
    report_progress(boost.job.progress, "boosting trees", #boost.rounds)
    codes[index] = boost.binning:unpack(spool:read(stored.codes))
    local scores = stored.rounds == 0 and first_scores(boost, stored.rows) or spool:read(stored.scores)
    if stored.rounds < #boost.rounds then
      recent:add(codes[index], scores)
      spool:replace(stored.scores, scores)
      stored.rounds = #boost.rounds
    end
    means[index] = core.link.apply(boost.form.learnt_link, scores)
    values[index] = spool:read(stored.values)
  end
  return { block = boost.binning:join(table.unpack(codes)), means = matrix.stack(means), values = matrix.stack(values) }
end

---The memory that rows take in a round: two copies while they are joined, and what the growers keep for each.
---@param boost pacile.Boost
---@param rows integer
---@param code_bytes integer
---@return integer
local function bytes_in_hand(boost, rows, code_bytes)
  return 2 * code_bytes + rows * (48 * boost.outputs + 32)
end

---Cuts a bucket into loads that fit in memory. Most often there is one, which is then read once in a round.
---@param boost pacile.Boost
---@param blocks pacile.StoredBlock[]
---@return pacile.StoredBlock[][]
---@return integer rows the most in a load
local function into_loads(boost, blocks)
  local loads, left, rows, most = {}, 0, 0, 1
  for _, stored in ipairs(blocks) do
    local bytes = bytes_in_hand(boost, stored.rows, stored.codes.size)
    if bytes > left or #loads[#loads] == MOST_JOINED then
      loads[#loads + 1], left, rows = {}, BUCKET_SHARE * boost.job.budget, 0
    end
    table.insert(loads[#loads], stored)
    left, rows = left - bytes, rows + stored.rows
    most = math.max(most, rows)
  end
  return loads, most
end

---A grower for each tree of a round, with as many leaves as their histograms leave memory for.
---@param boost pacile.Boost
---@param settings pacile.Boosting its leaves may be lowered
---@param rows integer the most in a block
---@return pacile.Grower[]
local function new_growers(boost, settings, rows)
  local function grower(leaves)
    local growth = { rows = rows, outputs = boost.outputs, link = boost.form.learnt_link, leaves = leaves }
    return core.trees.grower(boost.binning, check.merge(settings, growth, { batch = math.max(1, leaves // 4) }))
  end
  local probe, growers = grower(2), {}
  probe:begin(1, core.rng.new(1))
  -- Each leaf has a histogram, and the sums of a turn and their copies come to about as much again.
  local count, leaf_bytes = settings.together and 1 or boost.outputs, 2 * 8 * select(2, probe:sums():shape())
  local affordable = math.floor(HISTOGRAM_SHARE * boost.job.budget / (count * leaf_bytes))
  settings.leaves = math.max(2, math.min(settings.leaves, affordable))
  for index = 1, count do
    growers[index] = grower(settings.leaves)
  end
  return growers
end

---@param boost pacile.Boost
---@param growers pacile.Grower[]
---@param loads pacile.StoredBlock[][]
---@param rng pacile.Rng
local function add_round(boost, growers, loads, rng)
  local recent, growing, grown, in_hand = loads[1] and trees_after(boost, loads[1][1].rounds), growers, {}, nil
  for output, grower in ipairs(growers) do
    grower:begin(output, rng)
  end
  while growing[1] do
    local unfinished = {}
    for _, blocks in ipairs(loads) do
      local training = blocks ~= in_hand and load(boost, blocks, recent)
      for _, grower in ipairs(growing) do
        report_progress(boost.job.progress, "boosting trees", #boost.rounds)
        if training then
          grower:take(training.block, training.means, training.values)
        end
        grower:add()
      end
      in_hand = blocks
    end
    for _, grower in ipairs(growing) do
      unfinished[#unfinished + 1] = not grower:split(boost.job.comm:sum(grower:sums())) and grower or nil
    end
    growing = unfinished
  end
  for index, grower in ipairs(growers) do
    grown[index] = grower:tree()
  end
  table.insert(boost.rounds, table.concat(grown))
end

---Boosts until each bucket has had a round and the tuning rows gain no more, and drops the rounds since the best.
---@param boost pacile.Boost
---@param settings pacile.Boosting
---@param bucketed pacile.StoredBlock[][]
---@param tuning? { block: pacile.Block, values: pacile.Matrix } the leader's
local function run_rounds(boost, settings, bucketed, tuning)
  local loads, rows = {}, 1
  boost.rounds = {}
  for bucket, blocks in ipairs(bucketed) do
    for _, stored in ipairs(blocks) do
      stored.rounds = 0
    end
    local own, most = into_loads(boost, blocks)
    loads[bucket], rows = own, math.max(rows, most)
  end
  local growers, rng = new_growers(boost, settings, rows), core.rng.new(boost.job.settings.seed)
  local scores, least, best = first_scores(boost, tuning and tuning.values:shape() or 0), math.huge, 0
  local function has_patience()
    return #boost.rounds < #loads or #boost.rounds - best < (settings.patience or math.huge)
  end
  local bytes = 0
  while #boost.rounds < settings.rounds and has_patience() and bytes <= (settings.most_bytes or math.huge) do
    add_round(boost, growers, loads[#boost.rounds % #loads + 1], rng)
    bytes = bytes + #boost.rounds[#boost.rounds]
    local own = 0
    if tuning then
      trees_after(boost, #boost.rounds - 1):add(tuning.block, scores)
      own = core.link.apply(boost.form.learnt_link, scores, scores:copy()):add_scaled(tuning.values, -1):norm() ^ 2
    end
    local error = boost.job.comm:sum_list({ own })[1]
    if error < least * (1 - LEAST_GAIN) or not settings.patience then
      least, best = error, #boost.rounds
    end
  end
  boost.rounds = table.move(boost.rounds, 1, best, 1, {})
end

---@param context pacile.StreamContext
---@param planned { bins: table, settings: table, logarithms?: boolean } `bins` are the sample's, `settings` the user's
---@return pacile.BatchFit
return function(context, planned)
  local job, rows, given = context.job, context.first.learnt_rows, planned.settings
  local exponential = planned.logarithms and { kind = "link", link = "exponential" } or nil
  local facts = job.comm:broadcast(function()
    local sampled, some = context.targets(context.first.sample), context.apply({}, context.some_rows)
    local form = targets.for_boosting(exponential and targets.logarithms(sampled, 0) or sampled)
    form.values = nil
    return { form = form, floor = exponential and sampled:min(), cells = some:count_nonzero() / some:shape() }
  end)
  local form = facts.form
  local settings = check.merge(defaults(rows, context.outputs, facts.cells), given)
  settings.patience = given.patience or not given.rounds and settings.patience or nil
  local binning = core.trees.binning(planned.bins.bins, planned.bins.columns)
  local boost = { job = job, binning = binning, form = form, outputs = select(2, form.start:shape()), rounds = {} }

  local function learnt_values(wanted)
    return values_of(form, facts.floor and targets.logarithms(wanted, facts.floor) or wanted)
  end

  local function inputs_of(data)
    local x, raw = context.apply({}, data)
    return planned.bins.reads_raw and raw.x or x
  end

  local count = job.comm:broadcast(function()
    local some = context.some_rows:size()
    local row_bytes = bytes_in_hand(boost, some, #bins.block(boost, inputs_of(context.some_rows)):pack()) / some
    local fitting = math.min(math.ceil(1.1 * rows * row_bytes / (BUCKET_SHARE * job.budget)),
      rows // FEWEST_BUCKET_ROWS)
    return math.min(MOST_BUCKETS, math.max(1, rows // BUCKET_ROWS, fitting))
  end)
  local waiting_bytes = math.min(WAITING_SHARE * job.budget, count * MOST_BLOCK_BYTES, MOST_WAITING_BYTES)
  local bucketed = buckets.new(count, waiting_bytes, function(parts)
    local xs, values = {}, {}
    for index, part in ipairs(parts) do
      xs[index], values[index] = part.x, part.values
    end
    local x = matrix.stack(xs)
    return {
      rows = x:shape(),
      codes = job.spool:add(bins.block(boost, x):pack()),
      values = job.spool:add(matrix.stack(values)),
      scores = job.spool:add(first_scores(boost, (x:shape()))),
    }
  end)

  local function add(data, wanted, draws)
    local x, values = inputs_of(data), learnt_values(wanted)
    local cells = x:is_sparse() and 1.5 * x:count_nonzero() / #draws or planned.bins.columns
    bucketed:add(draws, 8 * (cells + boost.outputs + 1), function(picked)
      return { x = x:select_rows(picked), values = values:select_rows(picked) }
    end)
  end

  local function finish()
    local tuning = context.tuning and { values = learnt_values(context.tuning.targets) }
    if tuning then
      tuning.block = bins.block(boost, inputs_of(context.first.tuning))
    end
    run_rounds(boost, settings, bucketed:finish(), tuning)
    settings.rounds, settings.patience = #boost.rounds, nil
    if not tuning then
      return nil
    end
    local step = trees.step(check.merge(planned.bins,
      { trees = table.concat(boost.rounds), link = form.link, offset = form.offset, scale = form.scale }))
    local report = { rounds = #boost.rounds, leaves = settings.leaves, rate = settings.rate }
    return { steps = { step, exponential }, report = check.merge(report, { trees = step.ensemble:count() }) }
  end

  return { add = add, finish = finish }
end
