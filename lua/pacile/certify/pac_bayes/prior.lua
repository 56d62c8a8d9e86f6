-- The prior of a PAC-Bayes certificate: a feature map and a mean, both made without the rows that certify.
local base = require "pacile.learner.base"
local batch = require "pacile.math.batch"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local columns = require "pacile.features.columns"
local core = require "pacile.core"
local head = require "pacile.model.head"
local inequality = require "pacile.certify.inequality"
local kernel_search = require "pacile.learner.auto.kernel_search"
local landmarks = require "pacile.features.landmarks"
local protocol = require "pacile.loss.protocol"
local scaling = require "pacile.features.scaling"
local steps = require "pacile.features.steps"
local supported_columns = require "pacile.learner.supported_columns"

local matrix = core.matrix

local prior = {}

-- The posterior is optimised on dense features of this width at most.
local LANDMARKS = 1200
-- The bias column, as a share of a typical row's norm. It adds an eighth to the noise, and makes intercepts cheap.
local BIAS_SHARE = 0.5

---@class pacile.DataPrior
---@field task pacile.Task its `fill` is set
---@field steps pacile.Step[]
---@field mean pacile.Matrix
---@field unit number the std at which the noise in a score is as large as the answers' own variation
---@field losses? pacile.Matrix leave-one-out losses in [0, 1], to choose a stake on
---@field report table

---The widest range of any coordinate of the embedding, on some of the answers.
---@param task pacile.Task
---@return number
local function embedding_range(task)
  local rows = math.min(batch.count(task.y), 200, math.max(2, (1 << 21) // task.loss.dimension))
  local embedded = task.loss.embed(batch.slice(task.y, 1, rows))
  local differences = matrix.add_row(embedded:copy(), -matrix.slice(embedded, 1, 1))
  local range = math.max(differences:max(), -differences:min())
  return range > 0 and range or 1
end

---The same predictor on features whose norm is the kernel's: k·α = (L⁻¹k)·(Lᵀα).
---@param fit pacile.Fit
local function unfold_sections(fit)
  local last = fit.steps[#fit.steps]
  if last.centers and not last.factor then
    fit.steps[#fit.steps] = landmarks.at(last.centers, last.kernel)
    fit.head.weights = fit.head.weights * fit.steps[#fit.steps].factor
  end
end

---The best predictor that the training rows give, with its intercept as the weight of a bias column.
---@param first pacile.Data
---@param settings table
---@return pacile.DataPrior
function prior.learnt(first, settings)
  local task = base.task(first, settings.loss)
  task.fill = task.fill or first.x:column_means()
  local fit = kernel_search(task, settings, LANDMARKS)
  unfold_sections(fit)
  local sample = batch.slice(task.x, 1, math.min(first:size(), 500))
  local norm = steps.apply(fit.steps, sample):norm() / math.sqrt((sample:shape()))
  local bias = norm > 0 and BIAS_SHARE * norm or 1
  return {
    task = task,
    steps = steps.chain(fit.steps, { columns.bias(bias) }),
    mean = matrix.join { head.full_weights(fit.head), head.full_intercept(fit.head):transpose() / bias },
    unit = embedding_range(task) / math.sqrt(norm ^ 2 + bias ^ 2),
    losses = fit.held_out and inequality.unit_losses(fit.held_out.losses, task.loss.range),
    report = fit.report,
  }
end

---A zero mean, on features that learn nothing: missing cells are zero, and each row is scaled by its own norm.
---@param data pacile.Data only its shape and its declared columns are read
---@param settings table
---@return pacile.DataPrior
function prior.uninformed(data, settings)
  local loss = protocol.of(settings.loss or catalog.default(data))
  if loss.adapt and loss.output == "quantity" then
    check.fail("prior_share = 0 leaves no rows to choose a cap on: give the loss both cap and quantities")
  elseif loss.adapt and not loss.with_dimension then
    check.fail("prior_share = 0 can't take a loss that lists the outputs seen, as no rows are left to see them in")
  elseif settings.kernel == "rbf" then
    check.fail('prior_share = 0 leaves no rows to choose a bandwidth on, so kernel must be "linear" or "auto"')
  end
  local task, selection = base.task(data, settings.loss), supported_columns.declared(data)
  task.fill = matrix.zeros(1, (select(2, data.x:shape())))
  return {
    task = task,
    steps = { selection, scaling.normalize(), columns.bias(BIAS_SHARE) },
    mean = matrix.zeros(task.loss.dimension, #selection.columns + 1),
    unit = 1,
    report = { kernel = "linear", scaling = "unit rows" },
  }
end

return prior
