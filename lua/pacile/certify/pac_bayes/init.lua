-- PAC-Bayes: a prior from the training rows, and a Gaussian posterior that minimises the certificate on the others.
-- Several bounds and levels of noise are tried. They are listed before those rows are seen, and share δ equally.
local base = require "pacile.learner.base"
local baseline = require "pacile.certify.baseline"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local gibbs = require "pacile.model.gibbs"
local groups = require "pacile.data.groups"
local independent = require "pacile.certify.independent"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local measure = require "pacile.certify.measure"
local predict = require "pacile.model.predict"
local priors = require "pacile.certify.pac_bayes.prior"
local routes = require "pacile.certify.pac_bayes.routes"
local steps = require "pacile.features.steps"
local supported_columns = require "pacile.learner.supported_columns"
local warnings = require "pacile.certify.warnings"

local pac_bayes = {}

pac_bayes.validators = {
  prior_share = check.default(check.number_where("a number from 0 to just below 1", function(value)
    return value >= 0 and value < 1
  end), 0.5),
}

---@param settings table
---@return number
function pac_bayes.training_share(_, settings)
  return settings.prior_share
end

---One row of each group, at random, as the rows are shuffled. Its expected loss is that of the group's mean.
---@param held pacile.Data
---@return pacile.Data
local function independent_rows(held)
  local rows = {}
  for group, members in ipairs(groups.members(held.groups or {})) do
    rows[group] = members[1]
  end
  return held.groups and held:select(rows) or held
end

---@param prior pacile.DataPrior
---@return { route: pacile.Route, std: number }[]
local function plans_for(prior)
  local plans = {}
  for _, route in ipairs(routes) do
    for index, level in ipairs(route.applies(prior.task.loss, prior.losses ~= nil) and route.levels or {}) do
      -- Around a zero mean the level is only a change of units, so one is enough.
      if index == 1 or prior.mean:count_nonzero() > 0 then
        plans[#plans + 1] = { route = route, std = level * prior.unit }
      end
    end
  end
  return plans
end

---Each label pays its own divergence.
---@param problem pacile.PosteriorProblem
---@param mean pacile.Matrix
---@param names string[]
---@return pacile.LabelCertificate[]
local function label_certificates(problem, mean, names)
  local labelwise = problem.loss.labelwise --[[@as pacile.Labelwise]]
  local chances = gibbs.error_probabilities(labelwise, { mean = mean, std = problem.std }, problem.features, problem.y)
  local distances = (gibbs.margin_map(labelwise, true) * (mean - problem.prior_mean) / problem.std):row_norms()
  local risks, labels = chances:column_means():row(1), {}
  for label, risk in ipairs(risks) do
    local own = inequality.kl(problem.delta / #risks, risk, distances:get(label, 1) ^ 2 / 2, problem.m)
    labels[label] = { name = names[label], bound = inequality.evaluate(own), empirical_risk = risk, inequality = own }
  end
  return labels
end

---@param prior pacile.DataPrior
---@param held pacile.Data
---@param settings table
---@return { route: pacile.Route, problem: pacile.PosteriorProblem, mean: pacile.Matrix, report: table }
local function best_posterior(prior, held, settings, rng)
  local loss, plans, m = prior.task.loss, plans_for(prior), held:size()
  local delta = measure.main_delta(loss, settings) / #plans
  local shared = {
    loss = loss,
    features = steps.apply(prior.steps, predict.filled(held.x, prior.task.fill)),
    y = held.y,
    m = m,
    prior_mean = prior.mean,
    delta = delta,
    stake = prior.losses and inequality.best_stake(prior.losses, m, delta),
    rng = rng,
    progress = settings.progress,
  }
  core.matrix.check_cells(shared.features, "a row is too large for the feature steps: their output")
  local best
  for _, plan in ipairs(plans) do
    local problem = check.merge(shared, { std = plan.std })
    local mean, bound, report = plan.route.optimize(problem)
    if not best or bound < best.bound then
      best = { route = plan.route, problem = problem, mean = mean, bound = bound, report = report }
    end
  end
  return best
end

---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return pacile.Model
---@return pacile.Certificate
function pac_bayes.certify(parted, job)
  local settings = job.settings
  local parts = independent.parts(parted, settings)
  if dataset.has_inputs(parts.all) then
    check.fail('method = "pac_bayes" takes rows of numbers, not texts or tokens, or items')
  end
  local assumptions = {}
  local prior = parts.training[1] and priors.learnt(dataset.shuffled(parts.all, parts.training), settings)
    or priors.uninformed(parts.all, settings)
  local loss = prior.task.loss
  if settings.per_label and not loss.labelwise then
    check.fail('per_label with method = "pac_bayes" needs a Hamming loss, not the %s', loss.title)
  elseif dataset.unseen(parts.all) and loss.with_unseen then
    check.fail('method = "pac_bayes" can\'t count the tags that were left out of y: read the file without like')
  elseif not parts.training[1] and next(supported_columns.inferred(parts.all)) then
    assumptions[1] = "columns of text are left out, as no rows were set aside to list their categories"
  end
  local best = best_posterior(prior, independent_rows(parts.all:select(parts.held_out)), settings, parted.split.rng)
  local evidence = best.route.evidence(best.problem, best.mean)
  local bound = inequality.rescale(inequality.evaluate(evidence.inequality), loss.range)
  local constant, is_beaten = baseline.compare(loss, parts.all, evidence.inequality, settings)
  local issued = issue(loss, check.merge(parts.finding, {
    inequality = evidence.inequality,
    sampling = evidence.sampling,
    kl = evidence.kl,
    empirical_risk = evidence.empirical_risk,
    assumptions = assumptions,
    delta = settings.delta,
    method = "pac_bayes",
    m = best.problem.m,
    baseline = constant,
    beats_baseline = is_beaten,
    warnings = warnings(parted.rows:claim_warnings(), parts.all, loss),
    -- Where the mean predictor gets a label wrong, at least half of the posterior does.
    mean_bound = loss.labelwise and math.min(loss.range[2], 2 * bound),
    labels = settings.per_label and label_certificates(best.problem, best.mean, parts.all.label_names) or nil,
  }))
  local report = check.merge(prior.report, best.report)
  local fit = { head = { weights = best.mean }, std = best.problem.std, steps = prior.steps, report = report }
  return independent.certified(base.model(prior.task, fit), issued, parted)
end

return pac_bayes
