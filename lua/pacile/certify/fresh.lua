-- Fresh rows played no part in making or choosing a predictor. Finds those that did, and certifies plain losses.
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local evidence = require "pacile.certify.evidence"
local fingerprint = require "pacile.model.fingerprint"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local measure = require "pacile.certify.measure"
local scope = require "pacile.certify.scope"
local units = require "pacile.data.units"

local fresh = {}

fresh.UNSEEN = "these rows played no part in making or choosing the predictor"

---Those of some rows that no model learnt from. It gets the batch in each model's columns.
---@alias pacile.NewRows fun(aligned: pacile.Data[], rows: integer[]): integer[]

---Compares rows with those that some models learnt from, and refuses them if none is fresh.
---@param what string the caller
---@param states pacile.ModelState[]
---@param settings pacile.UnitOptions
---@param rows pacile.Batches
---@return fun(aligned: pacile.Data[]) add a batch, in each model's columns
---It gives a filter if any rows were learnt from, and the `notes` and `scope` of a certificate.
---@return fun(has_copies: boolean): pacile.NewRows?, table conclude
function fresh.comparer(what, states, settings, rows)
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
  local function keep_new(aligned, listed)
    for index, overlap in next, overlaps do
      listed = fingerprint.new_rows(states[index].fingerprint, overlap, aligned[index], listed)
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
    return next(overlaps) and keep_new, finding
  end
end

---@class pacile.FreshRows
---All the rows; the originals that no model learnt from; and each without the rows that have no group, if they differ.
---@field subsets integer[][]
---@field finding table what a certificate says of them

---@param what string the caller
---@param states pacile.ModelState[]
---@param aligned pacile.Data[] the same rows and units, in each model's columns
---@param settings pacile.UnitOptions
---@return pacile.FreshRows
function fresh.rows(what, states, aligned, settings)
  local data, schema = aligned[1], dataset.schema(aligned[1])
  local add, conclude = fresh.comparer(what, states, settings, batches.of(data))
  local all, originals = batch.range(1, data:size()), copies.originals(data, settings)
  add(aligned)
  local keep_new, learnt = conclude(originals ~= nil)
  local times, new = data.time and core.matrix.column(data.time), keep_new and keep_new(aligned, originals or all)
  local subsets, named = { all, new or originals }, #units.named_rows(data)
  local finding = scope.of(schema, units.of(data), named < #all, times and times:min(), times and times:max())
  finding.notes[#finding.notes + 1] = learnt.scope and "the claim is " .. learnt.scope
  finding.notes[#finding.notes + 1] = originals and scope.COPIES
  if named > 0 and named < #all then
    finding.notes[#finding.notes + 1] = scope.NAMED
    for place = 1, #subsets do
      local rows = units.named_rows(data, subsets[place])
      subsets[#subsets + 1] = rows[1] and rows
    end
  end
  table.move(learnt.notes, 1, #learnt.notes, #finding.notes + 1, finding.notes)
  if new and not new[1] then
    check.fail("%s needs fresh rows, but the model learnt from these", what)
  end
  return { subsets = subsets, finding = finding }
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
