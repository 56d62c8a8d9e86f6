-- Progressive: split the held-out rows into stages, and predict each by a model learnt on everything before it. So most
-- rows are both measured and learnt from. The bound covers a random pick among those models.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local fitting = require "pacile.certify.fitting"
local groups = require "pacile.data.groups"
local independent = require "pacile.certify.independent"
local inequality = require "pacile.certify.inequality"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local report_progress = require "pacile.support.progress"
local stages = require "pacile.model.stages"

local progressive = {}

progressive.validators = {
  held_share = check.probability,
  learner = fitting.learner,
  stages = check.default(check.whole(1, 1000), 10),
}

local HELD_SHARE = 0.75

---@param settings pacile.CertifyOptions
---@return number
function progressive.training_share(_, settings)
  return 1 - (settings.held_share or HELD_SHARE)
end

---Parts the held-out rows, or whole groups, into stages of equal size.
---@param parts pacile.Parts
---@param rng pacile.Rng
---@param most integer
---@return { size: integer, rows: integer[] }[] with rows of `parts.all`
---@return integer units
local function stages_of(parts, rng, most)
  local members = groups.members(batch.select(parts.all.groups, parts.held_out) or parts.held_out)
  -- Among shuffled rows the large groups show up first, so the groups need a shuffle of their own.
  local order, count, list = rng:permutation(#members), math.min(most, #members), {}
  for stage = 1, count do
    local first, last, rows = (stage - 1) * #members // count + 1, stage * #members // count, {}
    for place = first, last do
      for _, row in ipairs(members[order[place]]) do
        rows[#rows + 1] = parts.held_out[row]
      end
    end
    list[stage] = { size = last - first + 1, rows = rows }
  end
  return list, #members
end

---@param parted pacile.Partitioned
---@param job pacile.StreamJob
---@return pacile.Model
---@return pacile.Certificate
function progressive.certify(parted, job)
  local settings, rng = job.settings, parted.split.rng
  local parts = independent.parts(parted, settings)
  local planned, units = stages_of(parts, rng, settings.stages)
  local seen, measured, outputs, list = parts.training, {}, {}, {}
  local fitted, stake, own
  for index, stage in ipairs(planned) do
    report_progress(settings.progress, "learning the stages", index - 1, #planned)
    fitted = fitting.run(dataset.shuffled(parts.all, batch.select(seen, rng:permutation(#seen))), job,
      parted.split.total)
    local state, loss = fitted.state, fitted.loss
    if not state then
      check.fail('method = "progressive" keeps every stage\'s model, so the learner\'s fit must return a pacile model')
    end
    ---@cast state pacile.ModelState
    if index == 1 then
      stake = state.held_out and inequality.best_stake(inequality.unit_losses(state.held_out.losses, loss.range), units,
        measure.main_delta(loss, settings))
      -- A quantity's cap is part of the claim, so the first training rows settle it for all the stages.
      job = loss.output == "quantity" and not settings.learner
        and check.merge(job, { settings = check.merge(settings, { loss = state.loss }) }) or job
    end
    outputs[index] = predict.outputs(state, predict.raw(state, dataset.without_answers(parts.all:select(stage.rows))))
    table.move(stage.rows, 1, #stage.rows, #seen + 1, seen)
    table.move(stage.rows, 1, #stage.rows, #measured + 1, measured)
    own = model.parts(fitted.predictor)
    own.certificate, own.fingerprint, own.held_out, own.stages = nil, nil, nil, nil
    local kept = index < #planned and model.new(own) or nil
    list[index] = { size = stage.size, model = kept, state = kept and model.state(kept) }
    stages.check(list[1].state or own, own)
  end
  own.stages = list
  return independent.certified(model.new(own), measure.certify({
    rows = parted.rows,
    subsets = { function() return measured end },
    units = units,
    sampling = { sequential = true, stake = stake },
    predictor = check.merge(measure.predictor(fitted.state), { outputs = function() return batch.stack(outputs) end }),
    finding = check.merge(parts.finding, { method = "progressive", assumptions = fitted.assumptions }),
  }, settings), parted)
end

return progressive
