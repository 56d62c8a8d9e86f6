-- The route for a Gibbs risk with no closed form: it is sampled, and the sampling error pays its share of δ.
local batch = require "pacile.math.batch"
local certificate = require "pacile.model.certificate"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local measure = require "pacile.certify.measure"
local report_progress = require "pacile.support.progress"
local trade_off = require "pacile.certify.pac_bayes.trade_off"

local matrix = core.matrix

local sampled = {}

local SAMPLING_SHARE = 0.1
-- Scores decoded in one search, and again in the final sample. It binds only for large problems.
local CELL_BUDGET = 2 ^ 27
local MOST_STEPS, MOST_DRAWS = 100, 400
local RATE, MOMENTUM = 2, 0.9

---@param attempt pacile.Attempt
---@param most integer
---@return integer
local function affordable(attempt, most)
  return math.max(10, math.min(most, math.floor(CELL_BUDGET / attempt.m / attempt.loss.dimension)))
end

---What the bound averages: −ln(1 − stake · loss) with a stake, and the loss itself without one.
---@param attempt pacile.Attempt
---@param losses pacile.Matrix
---@return pacile.Matrix
local function charges(attempt, losses)
  local unit = measure.unit_losses(losses, attempt.loss.range)
  return attempt.stake and core.gibbs.log_losses(unit, attempt.stake) or unit
end

---@param attempt pacile.Attempt
---@return fun(risk: number, kl: number): pacile.Inequality
local function inequality_of(attempt)
  local delta = attempt.delta * (1 - SAMPLING_SHARE)
  return function(risk, kl)
    if attempt.stake then
      return certificate.betting(delta, attempt.stake, risk, kl, attempt.m)
    end
    return certificate.kl(delta, risk, kl, attempt.m)
  end
end

---The mean charge at W₀ + s·shift, and its gradient in shift. Each row's scores are pushed both ways by one
---noise vector, and the difference of the two charges weights that vector.
---@param attempt pacile.Attempt
---@param shift pacile.Matrix
---@param directions pacile.Matrix the features at unit norm
---@param noise pacile.Matrix each row's standard deviation
---@return number, pacile.Matrix
local function estimate(attempt, shift, directions, noise)
  local loss, mean = attempt.loss, (shift * attempt.std):add_scaled(attempt.prior_mean)
  local gradient = matrix.zeros(select(2, shift:shape()), loss.dimension)
  local both = batch.in_blocks(attempt.m, loss.dimension, function(first, last)
    local scores = matrix.product(batch.slice(attempt.features, first, last), mean, "b")
    local y, draw = batch.slice(attempt.y, first, last), attempt.rng:normal(scores:shape())
    local push = matrix.scale_rows(draw, batch.slice(noise, first, last))
    local up = charges(attempt, loss.values(loss.decode(scores + push), y))
    local down = charges(attempt, loss.values(loss.decode(scores:add_scaled(push, -1)), y))
    gradient:add_scaled(matrix.product(batch.slice(directions, first, last), matrix.scale_rows(draw, up - down), "a"))
    return up + down
  end)
  return both:mean() / 2, gradient:transpose():scale(0.5 / attempt.m)
end

---@param attempt pacile.Attempt
---@param mean pacile.Matrix
---@param draws integer
---@param rng pacile.Rng
---@return pacile.Matrix
local function draw_losses(attempt, mean, draws, rng)
  local posterior = { mean = mean, std = attempt.std }
  return gibbs.sampled_losses(attempt.loss, posterior, attempt.features, attempt.y, draws, rng, function(draw)
    report_progress(attempt.progress, "sampling the Gibbs risk", draw, draws)
  end)
end

---Stochastic descent on the bound. It returns the mean of the later steps, which is less noisy than the last.
---@param attempt pacile.Attempt
---@param steps integer
---@return pacile.Matrix shift
local function descend(attempt, steps)
  local directions, noise = core.features.normalize(attempt.features), attempt.features:row_norms() * attempt.std
  local shift, velocity, average = attempt.prior_mean * 0, attempt.prior_mean * 0, attempt.prior_mean * 0
  local averaged = steps // 2
  for step = 1, steps do
    report_progress(attempt.progress, "fitting the posterior", step - 1, steps)
    local risk, gradient = estimate(attempt, shift, directions, noise)
    local _, by_risk, by_kl = trade_off(inequality_of(attempt), risk, shift:dot(shift) / 2)
    local penalty = by_risk > 0 and math.max(0, by_kl / by_risk) or 1 / attempt.m
    velocity:scale(MOMENTUM):add_scaled(gradient):add_scaled(shift, penalty)
    shift:add_scaled(velocity, -math.min(RATE, (1 - MOMENTUM) / penalty))
    if step > steps - averaged then
      average:add_scaled(shift, 1 / averaged)
    end
  end
  return average
end

---Noise in the descent costs divergence, so it keeps the best fraction of the move, which may be none of it.
---@param attempt pacile.Attempt
---@return pacile.Matrix, number, table
function sampled.optimize(attempt)
  local steps = affordable(attempt, MOST_STEPS)
  local shift, seed = descend(attempt, steps), attempt.rng:integer(1, 1 << 53)
  local best, least
  for _, fraction in ipairs { 0, 0.25, 0.5, 1 } do
    local mean = attempt.prior_mean + shift * (fraction * attempt.std)
    local risk = charges(attempt, draw_losses(attempt, mean, steps // 10, core.rng.new(seed))):mean()
    local bound = certificate.evaluate(inequality_of(attempt)(risk, fraction ^ 2 * shift:dot(shift) / 2))
    if not least or bound < least then
      best, least = mean, bound
    end
  end
  return best, least, { converged = false, steps = steps, objective = least }
end

---The draws are fresh and independent across rows, so Chernoff's bound counts rows × draws of them.
---@param attempt pacile.Attempt
---@param mean pacile.Matrix
---@return table
function sampled.evidence(attempt, mean)
  local draws = affordable(attempt, math.max(10, math.min(MOST_DRAWS, attempt.m)))
  local losses = draw_losses(attempt, mean, draws, attempt.rng)
  local largest = charges(attempt, matrix.column { attempt.loss.range[2] }):get(1, 1)
  local sampling = {
    name = "chernoff",
    settings = { delta = attempt.delta * SAMPLING_SHARE },
    evidence = { risk = math.min(1, charges(attempt, losses):mean() / largest), m = attempt.m * draws },
  }
  local kl = ((mean - attempt.prior_mean) / attempt.std):norm() ^ 2 / 2
  return {
    inequality = inequality_of(attempt)(certificate.evaluate(sampling) * largest, kl),
    sampling = sampling,
    kl = kl,
    empirical_risk = losses:mean(),
  }
end

return sampled
