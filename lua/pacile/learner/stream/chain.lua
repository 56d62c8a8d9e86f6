-- A chain on a stream. Its sequences are shuffled through buckets in the temporary file, and learnt in passes over
-- them. The descent takes a step for each sequence, so the leading rank runs it alone.
local buckets = require "pacile.learner.stream.buckets"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local descent = require "pacile.learner.chain.descent"
local encoding = require "pacile.model.chain.encoding"
local layout = require "pacile.data.layout"
local outline = require "pacile.learner.chain.outline"
local packing = require "pacile.support.packing"
local report_progress = require "pacile.support.progress"

-- A token in hand takes about the first, and the weights that it may add take the second.
local TOKEN_BYTES, WEIGHT_BYTES = 600, 600
local WAITING_SHARE, BUCKET_SHARE, WEIGHTS_SHARE = 0.1, 0.1, 0.6
-- Many sequences need fewer passes.
local MOST_STEPS, FEWEST_PASSES = 2e6, 2

---@alias pacile.TaggedSequence { [1]: pacile.Sequence, [2]: string[], [3]: number } the last is its draw

---@param lists pacile.TaggedSequence[][]
---@return pacile.TaggedSequence[]
local function joined(lists)
  local all = {}
  for _, list in ipairs(lists) do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

---The leader's records, one for each bucket, in an order that depends on neither the batches nor the ranks.
---@param first pacile.TrainingRows
---@param job pacile.StreamJob
---@return pacile.SpoolRecord[]
local function shuffle(first, job)
  local mean_length = job.comm:broadcast(function()
    local tokens = 0
    for _, tags in ipairs(first.sample.y) do
      tokens = tokens + #tags
    end
    return tokens / first.sample_rows
  end)
  local row_bytes, records = TOKEN_BYTES * mean_length, {}
  local count = math.ceil(first.learnt_rows * row_bytes / (BUCKET_SHARE * job.budget))
  local bucketed = buckets.new(count, WAITING_SHARE * job.budget, function(parts)
    return job.spool:add(packing.pack(joined(parts)))
  end)
  first.each("shuffling the sequences", function(data, draws)
    local column = dataset.raw(data).sequences[1]
    bucketed:add(draws, row_bytes, function(rows)
      local part = {}
      for place, row in ipairs(rows) do
        part[place] = { column[row], data.y[row], draws[row] }
      end
      return part
    end)
  end)
  for bucket, blocks in ipairs(bucketed:finish()) do
    report_progress(job.progress, "shuffling the sequences", bucket - 1, count)
    local own = {}
    for index, record in ipairs(blocks) do
      own[index] = packing.unpack(job.spool:read(record))
    end
    local all = joined(job.comm:gather(joined(own)))
    table.sort(all, function(a, b)
      return a[3] < b[3]
    end)
    records[#records + 1] = all[1] and job.spool:add(packing.pack(all))
  end
  return records
end

---The outline of the sample, and of one sequence for each tag that the sample lacks.
---@param each_bucket fun(stage: string, visit: fun(items: pacile.TaggedSequence[]))
---@param sample pacile.Data
---@param loss pacile.LossDefinition
---@param token_features? pacile.TokenFeatures
---@return pacile.Chain
local function outline_all(each_bucket, sample, loss, token_features)
  local column, y = joined { dataset.raw(sample).sequences[1] }, joined { sample.y }
  local known = layout.positions(outline(column, y, loss).tags)
  each_bucket("finding the tags", function(items)
    for _, item in ipairs(items) do
      for _, tag in ipairs(item[2]) do
        if not known[tag] then
          known[tag], column[#column + 1], y[#y + 1] = 0, item[1], item[2]
        end
      end
    end
  end)
  return outline(column, y, loss, token_features)
end

---@param first pacile.TrainingRows
---@param job pacile.StreamJob
---@param loss pacile.LossDefinition
---@param settings { passes?: integer, token_features?: pacile.TokenFeatures }
---@return pacile.Fit? fit in the leader
return function(first, job, loss, settings)
  local records = shuffle(first, job)
  if job.comm.rank > 0 then
    return nil
  end
  local function each_bucket(stage, visit)
    for bucket, record in ipairs(records) do
      report_progress(job.progress, stage, bucket - 1, #records)
      visit(packing.unpack(job.spool:read(record)))
    end
  end
  local head = outline_all(each_bucket, first.sample, loss, settings.token_features)
  local dictionary, tag_numbers = core.chain.dictionary(), layout.positions(head.tags)
  local function encode(item)
    return encoding.example(head, dictionary, item[1], item[2], tag_numbers)
  end

  -- Only the first tokens may add features and weights, as memory allows.
  local function each_early(stage, visit)
    local left = WEIGHTS_SHARE * job.budget / WEIGHT_BYTES
    each_bucket(stage, function(items)
      for _, item in ipairs(left > 0 and items or {}) do
        left = left - #item[2]
        visit(encode(item))
      end
    end)
  end
  each_early("finding the tokens' features", function() end)
  dictionary:freeze()
  local counter = core.chain.counter(dictionary, #head.tags, head.center and select(2, head.center:shape()) or 0)
  each_early("counting the tokens' features", function(example)
    counter:add(example)
  end)

  local trainer, count = descent.trainer(counter), 0
  each_bucket("counting the tokens' features", function(items)
    local segments = {}
    for _, item in ipairs(items) do
      descent.add_segments(segments, item, #item[2])
    end
    count = count + #segments
  end)
  local passes = settings.passes
    or math.min(descent.default_passes(count), math.max(FEWEST_PASSES, math.ceil(MOST_STEPS / count)))
  local run = { done = 0, total = passes * count, rng = core.rng.new(job.settings.seed), progress = job.progress }
  for _ = 1, passes do
    for _, record in ipairs(records) do
      local segments = {}
      for _, item in ipairs(packing.unpack(job.spool:read(record))) do
        descent.add_segments(segments, encode(item), #item[2])
      end
      descent.pass(trainer, segments, run)
    end
  end
  local report = { steps = run.total, passes = passes }
  return { head = check.merge(head, descent.weights(trainer)), steps = {}, report = report }
end
