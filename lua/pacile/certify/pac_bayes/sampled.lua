-- The route for a Gibbs risk with no closed form: it is sampled, and the sampling error pays its share of δ.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local inequality = require "pacile.certify.inequality"
local report_progress = require "pacile.support.progress"
local trade_off = require "pacile.certify.pac_bayes.trade_off"

local matrix = core.matrix

local sampled = {}

local SAMPLING_SHARE = 0.1
-- Scores decoded in one search, and again in the final sample. It binds only for large problems.
local CELL_BUDGET = 2 ^ 27
local MOST_STEPS, MOST_DRAWS = 100, 400
local RATE, MOMENTUM = 2, 0.9

---@param problem pacile.PosteriorProblem
---@param most integer
---@return integer
local function affordable(problem, most)
  return math.max(10, math.min(most, math.floor(CELL_BUDGET / problem.m / problem.loss.dimension)))
end

---What the bound averages: −ln(1 − stake · loss) with a stake, and the loss itself without one.
---@param problem pacile.PosteriorProblem
---@param losses pacile.Matrix
---@return pacile.Matrix
local function charges(problem, losses)
  local unit = inequality.unit_losses(losses, problem.loss.range)
  return problem.stake and core.gibbs.log_losses(unit, problem.stake) or unit
end

---@param problem pacile.PosteriorProblem
---@return fun(risk: number, kl: number): pacile.Inequality
local function inequality_of(problem)
  local delta = problem.delta * (1 - SAMPLING_SHARE)
  return function(risk, kl)
    if problem.stake then
      return inequality.betting(delta, problem.stake, risk, kl, problem.m)
    end
    return inequality.kl(delta, risk, kl, problem.m)
  end
end

---The mean charge at W₀ + s·shift, and its gradient in shift. Each row's scores are pushed both ways by one
---noise vector, and the difference of the two charges weights that vector.
---@param problem pacile.PosteriorProblem
---@param shift pacile.Matrix
---@param directions pacile.Matrix the features at unit norm
---@param noise pacile.Matrix each row's standard deviation
---@return number, pacile.Matrix
local function estimate(problem, shift, directions, noise)
  local loss, mean = problem.loss, (shift * problem.std):add_scaled(problem.prior_mean)
  local gradient = matrix.zeros(select(2, shift:shape()), loss.dimension)
  local both = batch.in_blocks(problem.m, loss.dimension, function(first, last)
    local scores = matrix.product(batch.slice(problem.features, first, last), mean, "b")
    local y, draw = batch.slice(problem.y, first, last), problem.rng:normal(scores:shape())
    local push = matrix.scale_rows(draw, batch.slice(noise, first, last))
    local up = charges(problem, loss.values(loss.decode(scores + push), y))
    local down = charges(problem, loss.values(loss.decode(scores:add_scaled(push, -1)), y))
    gradient:add_scaled(matrix.product(batch.slice(directions, first, last), matrix.scale_rows(draw, up - down), "a"))
    return up + down
  end)
  return both:mean() / 2, gradient:transpose():scale(0.5 / problem.m)
end

---@param problem pacile.PosteriorProblem
---@param mean pacile.Matrix
---@param draws integer
---@param rng pacile.Rng
---@return pacile.Matrix
local function draw_losses(problem, mean, draws, rng)
  local posterior = { mean = mean, std = problem.std }
  return gibbs.sampled_losses(problem.loss, posterior, problem.features, problem.y, draws, rng, function(draw)
    report_progress(problem.progress, "sampling the Gibbs risk", draw, draws)
  end)
end

---Stochastic descent on the bound. It returns the mean of the later steps, which is less noisy than the last.
---@param problem pacile.PosteriorProblem
---@param steps integer
---@return pacile.Matrix shift
local function descend(problem, steps)
  local directions, noise = core.features.normalize(problem.features), problem.features:row_norms() * problem.std
  local shift, velocity, average = problem.prior_mean * 0, problem.prior_mean * 0, problem.prior_mean * 0
  local averaged = steps // 2
  for step = 1, steps do
    report_progress(problem.progress, "fitting the posterior", step - 1, steps)
    local risk, gradient = estimate(problem, shift, directions, noise)
    local _, by_risk, by_kl = trade_off(inequality_of(problem), risk, shift:dot(shift) / 2)
    local penalty = by_risk > 0 and math.max(0, by_kl / by_risk) or 1 / problem.m
    velocity:scale(MOMENTUM):add_scaled(gradient):add_scaled(shift, penalty)
    shift:add_scaled(velocity, -math.min(RATE, (1 - MOMENTUM) / penalty))
    if step > steps - averaged then
      average:add_scaled(shift, 1 / averaged)
    end
  end
  return average
end

---Noise in the descent costs divergence, so it keeps the best fraction of the move, which may be none of it.
---@param problem pacile.PosteriorProblem
---@return pacile.Matrix, number, table
function sampled.optimize(problem)
  local steps = affordable(problem, MOST_STEPS)
  local shift, seed = descend(problem, steps), problem.rng:integer(1, 1 << 53)
  local best, least
  for _, fraction in ipairs { 0, 0.25, 0.5, 1 } do
    local mean = problem.prior_mean + shift * (fraction * problem.std)
    local risk = charges(problem, draw_losses(problem, mean, steps // 10, core.rng.new(seed))):mean()
    local bound = inequality.evaluate(inequality_of(problem)(risk, fraction ^ 2 * shift:dot(shift) / 2))
    if not least or bound < least then
      best, least = mean, bound
    end
  end
  return best, least, { converged = false, steps = steps, objective = least }
end

---The draws are fresh and independent across rows, so Chernoff's bound counts rows × draws of them.
---@param problem pacile.PosteriorProblem
---@param mean pacile.Matrix
---@return table
function sampled.evidence(problem, mean)
  local draws = affordable(problem, math.max(10, math.min(MOST_DRAWS, problem.m)))
  local losses = draw_losses(problem, mean, draws, problem.rng)
  local largest = charges(problem, matrix.column { problem.loss.range[2] }):get(1, 1)
  local sampling = {
    name = "chernoff",
    settings = { delta = problem.delta * SAMPLING_SHARE },
    evidence = { risk = math.min(1, charges(problem, losses):mean() / largest), m = problem.m * draws },
  }
  local kl = ((mean - problem.prior_mean) / problem.std):norm() ^ 2 / 2
  return {
    inequality = inequality_of(problem)(inequality.evaluate(sampling) * largest, kl),
    sampling = sampling,
    kl = kl,
    empirical_risk = losses:mean(),
  }
end

return sampled
