-- The best constant prediction, and whether a predictor is shown to beat it.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local inequality = require "pacile.certify.inequality"
local protocol = require "pacile.loss.protocol"
local report_progress = require "pacile.support.progress"
local unlisted = require "pacile.loss.unlisted"

local baseline = {}

-- The predictor's share of δ in the test, and the constant's. A sampled Gibbs risk has spent the rest.
local PREDICTOR_SHARE, CONSTANT_SHARE = 0.4, 0.5

---The output that decodes the mean embedding of the answers. A row with an unlisted class has no say in it.
---@param loss pacile.LossDefinition
---@param data pacile.Data
---@return pacile.Answers? one row
local function best_constant(loss, data)
  if loss.best_constant then
    return loss.best_constant(data.y, groups.weights(data.groups, data:size()))
  end
  local names, rows = loss.binary and loss.with_unlisted and dataset.unlisted(data) or {}, {}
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
    return unlisted.values(loss, outputs, batch.slice(data.y, first, last), dataset.unlisted(data), first)
  end, progress), data.groups)
end

---No constant's measured loss is below the best one's. So a lower bound that rises with the measured loss alone
---holds for the constant that is truly best, whichever that is.
---@param loss pacile.LossDefinition
---@param data pacile.Data all the rows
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
  local highest_gain = loss.binary and not data.groups
    and core.bound.binomial(share) { errors = math.floor(gain * m + 0.5), m = m }
    or core.bound.chernoff(share) { risk = gain, m = m }
  return losses:mean(), inequality.evaluate(main, PREDICTOR_SHARE) < 1 - highest_gain
end

return baseline
