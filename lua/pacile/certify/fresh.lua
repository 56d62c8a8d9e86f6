-- Fresh rows played no part in making or choosing a predictor. Finds those that did, and certifies plain losses.
local check = require "pacile.support.check"
local core = require "pacile.core"
local evidence = require "pacile.certify.evidence"
local fingerprint = require "pacile.model.fingerprint"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local measure = require "pacile.certify.measure"
local scope = require "pacile.certify.scope"
local units = require "pacile.data.units"

local fresh = {}

fresh.UNSEEN = "these rows played no part in making or choosing the predictor"

---What some models have learnt of some rows.
---@class pacile.Learnt
---@field keep_new? fun(batch: pacile.Batch, rows: integer[]): integer[] those that none learnt from, if any did
---@field notes string[] for a certificate
---@field scope? string likewise

---Compares rows with those that some models learnt from, and refuses them if none is fresh.
---@param what string the caller
---@param states pacile.ModelState[]
---@param settings pacile.UnitOptions
---@param rows pacile.Batches
---@param align fun(batch: pacile.Batch, index: integer): pacile.Data its rows in the columns of that model
---@return fun(aligned: pacile.Data[]) add a batch, in each model's columns
---@return fun(has_copies: boolean): pacile.Learnt conclude
function fresh.comparer(what, states, settings, rows, align)
  local adders, finishers, overlaps = {}, {}, {}
  for index, state in ipairs(states) do
    if state.fingerprint then
      adders[index], finishers[index] = fingerprint.comparer(state.fingerprint, not rows.whole and rows.count or nil)
    end
  end
  local function add(aligned)
    for index, own in next, adders do
      own(aligned[index])
    end
  end
  local function keep_new(batch, listed)
    for index, overlap in next, overlaps do
      listed = fingerprint.new_rows(states[index].fingerprint, overlap, align(batch, index), listed)
    end
    return listed
  end
  return add, function(has_copies)
    local finding = { notes = {} }
    for index in ipairs(states) do
      local found = finishers[index] and finishers[index](rows.comm, has_copies) or {}
      found.rows = not settings.copies and found.rows or nil
      if found.is_same or found.rows == "all" then
        rows.refuse(("%s needs fresh rows, but the model learnt from these; pacile.%s splits them for you"):format(what,
          what == "model:certify" and "certify" or "split.held_out"))
      elseif found.groups == "all" then
        finding.scope = ("for a %s like these, which the model has learnt from"):format(units.noun(rows.schema))
        found.groups = nil
      end
      overlaps[index] = (found.rows or found.groups) and found
      finding.notes[#finding.notes + 1] = overlaps[index] and scope.LEARNT:format(found.rows and "rows" or "groups")
    end
    finding.keep_new = next(overlaps) and keep_new
    return finding
  end
end

local LOSSES_VALIDATORS = { delta = measure.validators.delta, range = check.default(check.range, { 0, 1 }) }

---Certifies any predictor from its loss on each of some fresh, independent rows. `range` is the greatest possible
---loss, 1 by default, or the least and the greatest.
---@param losses any a list of numbers, or a matrix of one column
---@param options? { delta?: number, range?: number|number[] }
---@return pacile.Certificate
function fresh.of_losses(losses, options)
  local settings = check.settings("pacile.certify_losses", options, LOSSES_VALIDATORS)
  local column = core.matrix.is_matrix(losses) and losses or core.matrix.column(losses, "the losses")
  local m, width = column:shape()
  if m == 0 then
    check.fail("pacile.certify_losses: the list of losses is empty")
  elseif width ~= 1 then
    check.fail("pacile.certify_losses takes one loss for each row, not %d", width)
  end
  local given = { name = "given", title = "loss", range = settings.range, output = "value" }
  return issue(given, check.merge(scope.of({} --[[@as any]], "row"), {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    inequality = evidence.of(inequality.unit_losses(column, settings.range)):inequality(settings.delta, {}),
    empirical_risk = column:mean(),
    m = m,
    kl = 0,
    assumptions = { fresh.UNSEEN },
  }))
end

return fresh
