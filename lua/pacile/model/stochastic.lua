-- What a model with a posterior can do beyond its mean: draw predictors, and measure their risk.
local answers = require "pacile.answers"
local check = require "pacile.check"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local steps = require "pacile.features.steps"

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

local SOURCE = { rng = check.rng, seed = check.seed }
local RISK_RULES = check.merge(SOURCE, { draws = check.default(check.count, 100) })
local SAMPLE_RULES = check.merge(SOURCE, { draws = check.default(check.count, 1), scores = check.boolean })

---@param state pacile.ModelState
---@param data pacile.Data
---@param options? table
---@return number
function stochastic.risk(state, data, options)
  local settings, loss = check.settings("gibbs_risk", options, RISK_RULES), protocol.of(state.loss)
  local posterior, rng = stochastic.posterior(state, "gibbs_risk"), settings.rng or core.rng.new(settings.seed)
  local x, y = predict.examples(state, data)
  return predict.over_features(state, x, function(features, first, last)
    local truth = answers.slice(y, first, last)
    if not loss.labelwise then
      return gibbs.sampled_losses(loss, posterior, features, truth, settings.draws, rng):row_sums() / settings.draws
    end
    local chances = gibbs.error_chances(loss.labelwise, posterior, features, truth)
    return core.gibbs.multiply_cells(chances, gibbs.error_costs(loss.labelwise, truth)):row_sums()
  end):mean()
end

---What drawn weights make of the features.
---@param loss pacile.LossDefinition
---@param features pacile.Matrix
---@param wants_scores boolean
---@return fun(weights: pacile.Matrix): any
local function outcome_of(loss, features, wants_scores)
  if loss.labelwise and not wants_scores then
    local to_margins = gibbs.margin_map(loss.labelwise)
    return function(weights)
      return core.gibbs.threshold(core.matrix.product(features, to_margins * weights, "b"))
    end
  end
  return function(weights)
    local scores = core.matrix.product(features, weights, "b")
    core.matrix.check_cells(scores, "a row is too large for the model: the matrix of scores")
    return wants_scores and scores or loss.decode(scores)
  end
end

---@param sample any
---@return number
local function bytes_of(sample)
  local overhead, width = 128, type(sample) == "table" and 2 or select(2, sample:shape())
  return overhead + 8.0 * answers.count(sample) * width
end

---@param state pacile.ModelState
---@param x pacile.Rows|pacile.Data
---@param options? table
---@return any[]
function stochastic.sample(state, x, options)
  local settings = check.settings("sample", options, SAMPLE_RULES)
  local posterior, rng = stochastic.posterior(state, "sample"), settings.rng or core.rng.new(settings.seed)
  local features = steps.apply(state.steps, predict.inputs(state, x))
  local outcome, samples = outcome_of(protocol.of(state.loss), features, settings.scores), {}
  for draw = 1, settings.draws do
    samples[draw] = outcome(rng:normal(posterior.mean:shape()):scale(posterior.std):add_scaled(posterior.mean))
    if draw == 1 then
      core.check_room(settings.draws * bytes_of(samples[1]), "the samples")
    end
  end
  return samples
end

return stochastic
