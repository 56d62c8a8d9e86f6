-- Keeps the default's model within the setting `model_size`.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local costs = require "pacile.learner.auto.costs"

local MEGABYTE, MOST_FITS, MARGIN = 1e6, 4, 0.9
-- What a file holds beside the steps: a certificate, the fingerprint of the rows, and the columns.
local CERTIFICATE_BYTES, ROW_BYTES, MOST_ROWS, COLUMN_BYTES = 3000, 5.4, 1 << 14, 12
-- A term of a text takes this much, and a byte for each output.
local TERM_BYTES = 12

---Sizes can only be guessed before a fit, so one that comes out too large is made again with a smaller aim.
---@param task pacile.Task
---@param settings table
---@param fit_with fun(task: pacile.Task, settings: table): pacile.Fit whose steps aim for `model_size`
---@return pacile.Fit
return function(task, settings, fit_with)
  if not settings.model_size then
    return fit_with(task, settings)
  end
  local allowed, least, rows, columns = settings.model_size * MEGABYTE, math.huge, task.x:shape()
  local aim = allowed - CERTIFICATE_BYTES - ROW_BYTES * math.min(rows, MOST_ROWS) - COLUMN_BYTES * columns
  for _ = 1, MOST_FITS do
    local terms = math.floor(math.max(1, math.min(settings.terms, aim / (TERM_BYTES + (task.loss.dimension or 1)))))
    local fit = fit_with(task, check.merge(settings, { model_size = math.max(aim, 1) / MEGABYTE, terms = terms }))
    local size = #base.model(task, fit):encode() + CERTIFICATE_BYTES
    if size <= allowed then
      return fit
    elseif size >= least then
      break
    end
    local spent = costs.bytes(fit.steps or {})
    least, aim = size, MARGIN * math.min(aim, spent) * (1 - (size - allowed) / spent)
  end
  return check.fail("the smallest model that was found takes %.3f MB, which is more than model_size allows",
    least / MEGABYTE + 0.0005) --[[@as pacile.Fit]]
end
