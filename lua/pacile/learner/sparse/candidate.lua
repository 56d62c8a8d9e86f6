-- The linear model of texts and other columns, as a candidate for the default's blend.
local check = require "pacile.support.check"
local core = require "pacile.core"
local member = require "pacile.learner.sparse.member"
local outputs = require "pacile.learner.sparse.outputs"
local steps = require "pacile.features.steps"

---@param selection pacile.Step of the supported columns
---@param settings { terms: integer, memory?: number, seed: integer }
---@return pacile.Candidate
return function(selection, settings)
  local function fit(sample)
    local quantities = sample.task.loss.continuous
    local mapping = outputs.varying(sample.targets, quantities and outputs.in_small_errors or nil)
    local targets, back = outputs.mapped(mapping, sample.targets), mapping.back
    local to_targets = { kind = "affine", weights = back.weights:to_dense(), intercept = back.intercept }
    if select(2, targets:shape()) == 0 then
      local held = steps.apply({ to_targets }, targets:select_rows(sample.scored))
      return { steps = { outputs.NO_COLUMNS, to_targets }, held = held, report = {}, plan = {} }
    end
    local fitted = member {
      rows = { x = steps.apply({ selection }, sample.x), texts = sample.raw.texts },
      targets = targets,
      quantities = quantities,
      folds = sample.folds,
      -- The blend weighs squared errors. For a quantity, a few outliers would decide those.
      losses = function(predicted, rows)
        local distances = predicted:add_scaled(targets:select_rows(rows), -1):row_norms()
        return quantities and distances or core.matrix.multiply_cells(distances:copy(), distances)
      end,
      terms = settings.terms,
      memory = settings.memory,
      seed = settings.seed,
      progress = sample.progress,
    }
    return {
      steps = steps.chain({ selection }, fitted.steps, { to_targets }),
      held = steps.apply({ to_targets }, fitted.held),
      report = fitted.report,
      plan = check.merge(fitted.plan,
        { features = steps.chain({ selection }, fitted.plan.features), mapping = mapping, to_targets = to_targets }),
    }
  end
  return {
    name = "text",
    fit = fit,
    -- No other candidate reads the texts, so it is never dropped to save time.
    seconds = function()
      return 0
    end,
  }
end
