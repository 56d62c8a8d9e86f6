-- The best constant prediction, and whether a predictor is shown to beat it.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local inequality = require "pacile.certify.inequality"
local protocol = require "pacile.loss.protocol"
local report_progress = require "pacile.support.progress"
local reservoir = require "pacile.data.reservoir"
local unseen = require "pacile.loss.unseen"
local warnings = require "pacile.certify.warnings"

local baseline = {}

-- The predictor's share of δ in the test, and the constant's. A sampled Gibbs risk has spent the rest.
local PREDICTOR_SHARE, CONSTANT_SHARE = 0.4, 0.5

---The output that decodes the mean embedding of the answers. A row with an unseen class has no say in it.
---@param loss pacile.LossDefinition
---@param data pacile.Data
---@return pacile.Answers? one row
local function best_constant(loss, data)
  if loss.best_constant then
    return loss.best_constant(data.y, groups.weights(data.groups, data:size()))
  end
  local names, rows = loss.binary and loss.with_unseen and dataset.unseen(data) or {}, {}
  for row = 1, next(names) and data:size() or 0 do
    rows[#rows + 1] = not names[row] and row or nil
  end
  local listed = rows[1] and data:select(rows) or data
  return loss.decode(head.mean_scores(loss, listed.y, groups.weights(listed.groups, listed:size())))
end

---The best constant's loss on each row or group.
---@param loss pacile.LossDefinition
---@param data pacile.Data
---@param progress? pacile.ProgressFunction
---@return pacile.Matrix?
local function constant_losses(loss, data, progress)
  local best = best_constant(loss, data)
  local width = best and type(best) ~= "table" and select(2, best:shape()) or 1
  return best and groups.means(batch.in_blocks(data:size(), width, function(first, last)
    local repeated = {}
    for row = 1, last - first + 1 do
      repeated[row] = type(best) == "table" and best[1] or 1
    end
    local outputs = type(best) == "table" and repeated or best:select_rows(repeated)
    return unseen.values(loss, outputs, batch.slice(data.y, first, last), dataset.unseen(data), first)
  end, progress), data.groups)
end

---No constant's measured loss is below the best one's. So a lower bound that rises with the measured loss alone
---holds for the constant that is truly best, whichever that is.
---@param loss pacile.LossDefinition
---@param data pacile.Data
---@param main pacile.Inequality the predictor's
---@param settings { delta: number, progress?: pacile.ProgressFunction }
---@return number? baseline nil for a loss with no constant outputs
---@return boolean? is_beaten
function baseline.compare(loss, data, main, settings)
  report_progress(settings.progress, "finding the best constant", 0)
  local wrapped = loss.output_kernel
  local losses = constant_losses(wrapped and protocol.of(wrapped.measured) or loss, data, settings.progress)
  if not losses then
    return nil, nil
  end
  local m, low, high = losses:shape(), loss.range[1], loss.range[2]
  local gain = math.max(0, math.min(1, (high - losses:mean()) / (high - low)))
  local share = { delta = settings.delta * CONSTANT_SHARE }
  local highest_gain = loss.binary and not (data.groups or data.time)
    and core.bound.binomial(share) { errors = math.floor(gain * m + 0.5), m = m }
    or core.bound.chernoff(share) { risk = gain, m = m }
  return losses:mean(), inequality.evaluate(main, PREDICTOR_SHARE) < 1 - highest_gain
end

local ANSWERS_BUDGET_SHARE, ANSWER_BYTES, LISTED_ANSWER_BYTES, COORDINATE_BYTES = 0.2, 250, 2000, 16
local ANSWER_FIELDS = { "outputs", "labels", "parents", "tags", "target", "classes", "quantities", "sorted_classes" }

---@class pacile.AnswerSample
---@field add fun(batch: pacile.Batch, rows?: integer[]) by default all its rows
---The fields of a certificate that the answers give, in every process.
---@field finish fun(main: pacile.Inequality, settings: table): { baseline?: number, warnings: string[] }

---@param data pacile.Data
---@return pacile.Data its answers alone, beside one column of zeros
local function without_features(data)
  local parts, schema = dataset.parts(data), { width = 1, categories = {} }
  for _, field in ipairs(ANSWER_FIELDS) do
    schema[field] = parts.schema[field]
  end
  parts.x, parts.schema, parts.inputs = core.matrix.zeros(data:size(), 1), schema, nil
  return dataset.wrap(parts)
end

---The best constant is no sum, so a stream's is that of a uniform sample of the units: all, if their answers fit.
---@param rows pacile.Batches
---@param loss pacile.LossDefinition
---@return pacile.AnswerSample
function baseline.sample(rows, loss)
  local most = ANSWERS_BUDGET_SHARE * rows.budget / ((loss.dimension and ANSWER_BYTES or LISTED_ANSWER_BYTES)
    + COORDINATE_BYTES * math.max(rows.schema.outputs, loss.dimension or 0))
  local sample = reservoir.new { share = rows.count <= most and 1 or 0.7 * most / rows.count, rows = most,
    bytes = math.huge }
  local last

  local function add(given, chosen)
    last = without_features(given.data)
    if rows.whole then
      last = chosen and chosen[1] and last:select(chosen) or last
    else
      sample:add(check.merge(given, { data = last }),
        digest.draws(last.groups and digest.names(last.groups) or given.positions, rows.count), chosen)
    end
  end

  local function finish(main, settings)
    local drawn = sample:finish { comm = rows.comm, schema = last and dataset.schema(last) }
    local data, noted = drawn and drawn.data or last, rows:claim_warnings()
    return rows.comm:broadcast(function()
      local found = { warnings = data and warnings(noted, data, loss) or noted }
      -- Groups so large that they overflow the sample would be under-represented in it.
      if rows.whole or drawn and not (sample.overflowed and data.groups) then
        found.baseline, found.beats_baseline = baseline.compare(loss, data, main, settings)
      end
      return found
    end)
  end

  return { add = add, finish = finish }
end

return baseline
