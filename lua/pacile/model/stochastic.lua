-- What a model with a posterior can do beyond its mean: draw predictors, and measure their risk.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local gibbs = require "pacile.model.gibbs"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local stages = require "pacile.model.stages"
local unseen = require "pacile.loss.unseen"

local stochastic = {}

---@param state pacile.ModelState
---@param what string
---@return { mean: pacile.Matrix, std: number }
function stochastic.posterior(state, what)
  if not state.std then
    check.fail('%s needs a posterior: use one of the paper\'s learners, or certify with method = "pac_bayes"', what)
  end
  return { mean = state.head.weights, std = state.std }
end

local RANDOMNESS = { rng = check.rng, seed = check.seed }
local RISK_VALIDATORS = check.merge(RANDOMNESS, { draws = check.default(check.count, 100) })
local SAMPLE_VALIDATORS = check.merge(RANDOMNESS, {
  draws = check.default(check.count, 1),
  scores = check.boolean,
  per_row = check.boolean,
})

---@param state pacile.ModelState
---@param data pacile.Data
---@param options? table
---@return number
function stochastic.risk(state, data, options)
  local settings, loss = check.settings("gibbs_risk", options, RISK_VALIDATORS), protocol.of(state.loss)
  if state.stages then
    return stages.losses(state, (predict.examples(state, data))):mean()
  end
  local posterior, rng = stochastic.posterior(state, "gibbs_risk"), settings.rng or core.rng.new(settings.seed)
  local aligned, raw = predict.examples(state, data)
  local losses = predict.over_features(state, raw, function(features, first, last)
    local truth = batch.slice(aligned.y, first, last)
    if not loss.labelwise then
      local counting = { decode = loss.decode, dimension = loss.dimension }
      function counting.values(z, own)
        return unseen.values(loss, z, own, dataset.unseen(aligned), first)
      end
      return gibbs.sampled_losses(counting, posterior, features, truth, settings.draws, rng):row_sums()
        / settings.draws
    end
    local chances = gibbs.error_probabilities(loss.labelwise, posterior, features, truth)
    return core.matrix.multiply_cells(chances, gibbs.error_costs(loss.labelwise, truth)):row_sums()
  end)
  return groups.means(losses, aligned.groups):mean()
end

---Normal noise for the weights. With a margin map M, the part that moves the margins comes from `rng`, just as
---when labels alone are drawn, so one seed gives the same predictors either way.
---@param mean pacile.Matrix
---@param to_margins? pacile.Matrix its rows are orthonormal
---@param rng pacile.Rng
---@param other_rng pacile.Rng
---@return pacile.Matrix
local function draw_noise(mean, to_margins, rng, other_rng)
  local noise = other_rng:normal(mean:shape())
  if not to_margins then
    return noise
  end
  local own = to_margins * noise
  return noise:add_scaled(core.matrix.product(to_margins, rng:normal(own:shape()) - own, "a"))
end

---@param sample any
---@return number
local function bytes_of(sample)
  local overhead, width = 128, type(sample) == "table" and 2 or select(2, sample:shape())
  return overhead + 8.0 * batch.count(sample) * width
end

---@param state pacile.ModelState
---@param x pacile.Rows|pacile.Data
---@param options? table
---@return any[]
function stochastic.sample(state, x, options)
  local settings = check.settings("sample", options, SAMPLE_VALIDATORS)
  local posterior = not state.stages and stochastic.posterior(state, "sample")
  local raw, rng = predict.raw(state, x), settings.rng or core.rng.new(settings.seed)
  local features = predict.features(state, raw)
  -- A certificate covers a new draw for each prediction, so one call must not repeat the draws of another.
  if settings.per_row and not settings.rng and rawget(options or {}, "seed") == nil then
    state.samplings = state.samplings + 1
    rng = digest.rng(core.digest.total(digest.matrix(features)), state.samplings)
  end
  if not posterior then
    return stages.sample(state, raw, rng, settings)
  end
  local loss, other_rng = protocol.of(state.loss), core.rng.new(rng:integer(1, math.maxinteger))
  local to_margins = loss.labelwise and gibbs.margin_map(loss.labelwise, true)
  if to_margins and not settings.scores and not settings.per_row then
    return core.gibbs.sample_labels(features, to_margins * posterior.mean, posterior.std, rng, settings.draws)
  end
  local mean_scores, samples = settings.per_row and head.scores(state.head, features), {}
  for draw = 1, settings.draws do
    local scores
    if mean_scores then
      scores = gibbs.perturbed(mean_scores, features:row_norms() * posterior.std, rng)
    else
      local noise = draw_noise(posterior.mean, to_margins, rng, other_rng)
      scores = core.matrix.product(features, noise:scale(posterior.std):add_scaled(posterior.mean), "b")
    end
    core.matrix.check_cells(scores, "a row is too large for the model: the matrix of scores")
    samples[draw] = settings.scores and scores or loss.decode(scores)
    if draw == 1 then
      core.check_memory(settings.draws * bytes_of(samples[1]), "the samples")
    end
  end
  return samples
end

return stochastic
