-- A certificate in words.
local core = require "pacile.core"

local wording = {}

local function short(value)
  return core.format_number(value, "g", 4)
end

---Four digits, rounded so that the printed claim is never stronger than the proven one.
---@param value number
---@return string
function wording.at_most(value)
  local unit = value ~= 0 and 10 ^ (math.floor(math.log(math.abs(value), 10)) - 3) or 0
  return short(unit > 1e-300 and math.ceil(value / unit) * unit or value)
end

local at_most = wording.at_most

local function confidence(delta)
  local percent = math.floor((1 - delta) * 1e12 + 1e-3) / 1e10
  return core.format_number(math.min(percent, 100 - 1e-10), "g", 12) .. "%"
end

local COVERS = {
  mean = "the deterministic predictor that `predict` runs",
  gibbs = "the Gibbs predictor (`sample`), on average over its draws from the posterior, not any one draw",
}

---@param fields pacile.Certificate
---@return string
function wording.describe(fields)
  local lines = {}
  local function say(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  local units = fields.grouped and "groups" or "rows"
  say("Expected %s on %s is at most %s, with %s confidence.", fields.loss_title,
    fields.grouped and "a new group" or "new data", at_most(fields.bound), confidence(fields.delta))
  if fields.loss_meaning then
    say("  Loss:      %s", fields.loss_meaning)
  end
  say("  Covers:    %s", fields.loss == "given" and "the predictor that made these losses" or COVERS[fields.predictor])
  if fields.predictor == "gibbs" then
    local implied = fields.mean_bound and "at most " .. at_most(fields.mean_bound) .. ", by a factor of two"
    say("  `predict`: %s", implied or "not covered")
    say("  Measured:  %s on %d %s, with a KL divergence of %s from the prior", short(fields.empirical_risk),
      fields.m, units, short(fields.kl))
  else
    say("  Measured:  %s on %d %s that it did not learn from", short(fields.empirical_risk), fields.m, units)
  end
  if fields.baseline then
    say("  Baseline:  the best constant prediction has a loss of %s%s", short(fields.baseline),
      fields.beats_baseline and ", and the model beats it" or "")
  end
  for index, assumption in ipairs(fields.assumptions) do
    say("  %-10s %s", index == 1 and "Assumes:" or "", assumption)
  end
  for index, label in ipairs(fields.labels or {}) do
    say("  %-10s %s is wrong with a chance of at most %s (measured %s)", index == 1 and "Labels:" or "",
      (label.name:gsub("[\0-\31\127]", " ")), at_most(label.bound), short(label.empirical_risk))
  end
  if fields.baseline and fields.bound >= fields.baseline then
    say("The bound is no better than that constant prediction, so it does not show that the model has learnt anything.")
  elseif fields.beats_baseline == false then
    say("The bound is below that constant's measured loss, but so close that the gap may be chance.")
  end
  for _, warning in ipairs(fields.warnings or {}) do
    say("Warning: %s", (warning:gsub("[\0-\31\127]", " ")))
  end
  return table.concat(lines, "\n")
end

return wording
