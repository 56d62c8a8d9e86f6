-- Calls a learner so that nothing of the held rows can reach it.
local auto = require "pacile.learner.auto"
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local fingerprint = require "pacile.model.fingerprint"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local store = require "pacile.loss.store"
local supported_columns = require "pacile.learner.supported_columns"

local fitting = {}

local function has_method(value, name)
  return type(value) == "table" and type(value[name]) == "function"
end

---The setting `learner`.
fitting.learner = check.rule("a learner: anything with a method fit(data)", function(value)
  return has_method(value, "fit")
end)

---@class pacile.Fitted
---@field predictor any a model, or anything with a method predict
---@field state? pacile.ModelState if it is a model
---@field loss pacile.LossDefinition
---@field assumptions string[] what a certificate must take on trust

---@param first pacile.Data the rows that may be learnt from
---@param parts pacile.Parts
---@param settings pacile.CertifyOptions
---@return pacile.Fitted
function fitting.run(first, parts, settings)
  local learner = settings.learner
    or auto { loss = settings.loss, kernel = settings.kernel, seed = settings.seed, progress = settings.progress }
  -- The reader made the columns with the other rows in view.
  local needs_choice = not base.picks_columns(learner) and next(supported_columns.inferred(first))
  local predictor = needs_choice and supported_columns.fit(first, learner) or learner:fit(first)
  if not has_method(predictor, "predict") then
    check.fail("the learner's fit must return a model, or anything with a method predict(x), not %s",
      check.show(predictor))
  end
  local state, assumptions = model.rule.accepts(predictor) and model.state(predictor) or nil, {}
  local loss = state and protocol.of(state.loss) or base.task(first, settings.loss).loss
  if settings.learner then
    if state and fingerprint.is_same(state.fingerprint, parts.digests) then
      check.fail("the learner returned a model that had learnt from all the rows, not from those that it was given")
    elseif state and settings.loss and not store.is_same(settings.loss, state.loss, state.loss_record) then
      check.fail("pacile.certify: loss differs from the learner's own; give it to the learner, and leave it out here")
    end
    loss.check(parts.all.y)
    assumptions[1] = "the learner knew nothing of the rows but those that it was given"
  end
  if not state then
    assumptions[#assumptions + 1] = "`predict` treats each row on its own, and is not changed afterwards"
  elseif state.probes then
    assumptions[#assumptions + 1] = "the steps and kernels written in Lua treat each row on its own"
  end
  return { predictor = predictor, state = state, loss = loss, assumptions = assumptions }
end

return fitting
