-- Progressive: cut the held rows into stages, and predict each by a model learnt on everything before it. So most
-- rows are both measured and learnt from. The bound covers a random pick among those models.
local base = require "pacile.learner.base"
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local fitting = require "pacile.certify.fitting"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local report_progress = require "pacile.support.progress"
local stages = require "pacile.model.stages"
local warnings = require "pacile.certify.warnings"

local progressive = {}

progressive.rules = {
  held_share = check.probability,
  learner = fitting.learner,
  stages = check.default(check.whole(1, 1000), 10),
}

local HELD_SHARE = 0.75

---@param rows integer or groups
---@param settings pacile.CertifyOptions
---@return integer
function progressive.first_rows(rows, settings)
  return math.max(1, math.floor(rows * (1 - (settings.held_share or HELD_SHARE)) + 0.5))
end

---Deals the held rows, or whole groups, into stages of equal size.
---@param parts pacile.Parts
---@param most integer
---@return { size: integer, rows: integer[] }[] with rows of `parts.all`
local function deal(parts, most)
  local held, units, dealt = parts.cut.held, parts.held_count, {}
  local members = parts.held.groups and groups.members(parts.held.groups)
  -- Among shuffled rows the large groups show up first, so the groups need a shuffle of their own.
  local order, count = parts.rng:permutation(units), math.min(most, units)
  for stage = 1, count do
    local first, last, rows = (stage - 1) * units // count + 1, stage * units // count, {}
    for place = first, last do
      for _, row in ipairs(members and members[order[place]] or { order[place] }) do
        rows[#rows + 1] = held[row]
      end
    end
    dealt[stage] = { size = last - first + 1, rows = rows }
  end
  return dealt
end

---@param parts pacile.Parts
---@param rows integer[]
---@param settings table
---@return pacile.Fitted
local function fit_on(parts, rows, settings)
  local shuffled = parts.rng:permutation(#rows)
  for place, index in ipairs(shuffled) do
    shuffled[place] = rows[index]
  end
  local fitted = fitting.run(cut.part(parts.all, shuffled), parts, settings)
  if not fitted.state then
    check.fail('method = "progressive" keeps every stage\'s model, so the learner\'s fit must return a pacile model')
  end
  return fitted
end

---@param parts pacile.Parts
---@param settings table
---@return pacile.Model
---@return pacile.Certificate
function progressive.certify(parts, settings)
  local dealt, first = deal(parts, settings.stages), parts.cut.first
  local seen, measured, outputs, list = table.move(first, 1, #first, 1, {}), {}, {}, {}
  local fitted, stake, own
  for index, stage in ipairs(dealt) do
    report_progress(settings.progress, "learning the stages", index - 1, #dealt)
    fitted = fit_on(parts, seen, settings)
    local state, loss = fitted.state --[[@as pacile.ModelState]], fitted.loss
    if index == 1 then
      stake = state.held_out and inequality.best_stake(inequality.unit_losses(state.held_out.losses, loss.range),
        parts.held_count, measure.main_delta(loss, settings))
      -- A quantity's cap is part of the claim, so the first part settles it for all the stages.
      settings = loss.output == "quantity" and not settings.learner and check.merge(settings, { loss = state.loss })
        or settings
    end
    outputs[index] = predict.outputs(state, predict.raw(state, dataset.without_answers(parts.all:select(stage.rows))))
    table.move(stage.rows, 1, #stage.rows, #seen + 1, seen)
    table.move(stage.rows, 1, #stage.rows, #measured + 1, measured)
    own = model.parts(fitted.predictor)
    own.certificate, own.fingerprint, own.held_out, own.stages = nil, nil, nil, nil
    local kept = index < #dealt and model.new(own) or nil
    list[index] = { size = stage.size, model = kept, state = kept and model.state(kept) }
    stages.check(list[1].state or own, own)
  end
  own.stages = list
  local all = base.on_levels(parts.all, fitted.loss)
  return model.new(own), measure.certify({
    loss = fitted.loss,
    outputs = batch.stack(outputs),
    held = all:select(measured),
    all = all,
    stake = stake,
    progressive = true,
    seed = settings.seed,
    assumptions = fitted.assumptions,
    warnings = warnings.list(all, fitted.loss, warnings.of_copies(all, parts.digests, {})),
  }, settings)
end

return progressive
