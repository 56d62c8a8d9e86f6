-- A chain on a stream. Its sequences are shuffled through buckets in the temporary file, and learnt in passes over
-- them. The descent takes a step for each sequence, so the leading rank runs it alone.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local descent = require "pacile.learner.chain.descent"
local encoding = require "pacile.model.chain.encoding"
local layout = require "pacile.data.layout"
local outline = require "pacile.learner.chain.outline"
local report_progress = require "pacile.support.progress"
local shuffle = require "pacile.learner.stream.shuffle"

-- The weights that a token may add take about so much.
local WEIGHT_BYTES, WEIGHTS_SHARE = 600, 0.6
-- Many sequences need fewer passes.
local MOST_STEPS, FEWEST_PASSES = 2e6, 2

---The outline of the sample, and of one sequence for each tag that the sample lacks.
---@param each_bucket fun(stage: string, visit: fun(items: pacile.TaggedSequence[]))
---@param sample pacile.Data
---@param loss pacile.LossDefinition
---@param token_features? pacile.TokenFeatures
---@return pacile.Chain
local function outline_all(each_bucket, sample, loss, token_features)
  local column, y = batch.stack { dataset.raw(sample).sequences[1] }, batch.stack { sample.y }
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
      visit(job.spool:read(record))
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
      for _, item in ipairs(job.spool:read(record)) do
        descent.add_segments(segments, encode(item), #item[2])
      end
      descent.pass(trainer, segments, run)
    end
  end
  local report = { steps = run.total, passes = passes }
  return { head = check.merge(head, descent.weights(trainer)), steps = {}, report = report }
end
