-- pacile.compare: an interval on the difference of two models' risks, from their losses on the same fresh rows.
local answers = require "pacile.data.answers"
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local claims = require "pacile.certify.claims"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local evidence = require "pacile.certify.evidence"
local fresh = require "pacile.certify.fresh"
local groups = require "pacile.data.groups"
local inequality = require "pacile.certify.inequality"
local json = require "pacile.support.json"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local sealed = require "pacile.support.sealed"
local store = require "pacile.loss.store"
local subsets_of = require "pacile.certify.subsets"
local units = require "pacile.data.units"
local warnings = require "pacile.certify.warnings"
local wording = require "pacile.model.certificate.wording"

---@class pacile.Comparison
---@field low number with probability 1 − δ, the first model's risk minus the second's is at least this
---@field high number and at most this
---@field better? "first"|"second" set if that interval leaves out zero
---@field difference number as measured
---@field risks number[] both, as measured
---@field delta number the chance that the interval is wrong
---@field m integer the number of rows, or groups
---@field unit pacile.UnitKind what the claim is about: a new "row" or "group", or the "period" of these rows
---@field notes string[] what was done about copies, and about rows that a model learnt from
---@field grouped? true set if the claim is about a new group
---@field loss string the loss's name
---@field loss_title string its name in words
---@field warnings string[] what may make it say less than it seems to
local Comparison = {}

local VALIDATORS = check.merge(units.validators,
  { delta = measure.validators.delta, loss = protocol.validator, progress = check.callback })
local PLACES = { "first", "second" }

---@param fields pacile.Comparison
---@return string
local function describe(fields)
  local function upward(value)
    return wording.at_most(value + 0.0)
  end
  local low = fields.low < 0 and "-" .. upward(-fields.low) or wording.at_least(fields.low)
  local lines = {
    fields.better and ("The %s model is better, with %s confidence."):format(fields.better,
      wording.confidence(fields.delta)) or "These rows do not show that either model is better.",
    ("  Difference: the first's expected %s minus the second's is from %s to %s%s"):format(fields.loss_title, low,
      upward(fields.high), fields.unit == "period" and ", over the period of these rows" or ""),
    ("  Measured:   %s and %s on the same %d %s"):format(core.format_number(fields.risks[1], "g", 4),
      core.format_number(fields.risks[2], "g", 4), fields.m, fields.grouped and "groups" or "rows"),
  }
  for _, note in ipairs(fields.notes) do
    lines[#lines + 1] = "  Note:       " .. note:gsub("[\0-\31\127]", " ")
  end
  for _, warning in ipairs(fields.warnings) do
    lines[#lines + 1] = "Warning: " .. warning:gsub("[\0-\31\127]", " ")
  end
  return table.concat(lines, "\n")
end

local class = sealed.class {
  name = "comparison",
  fields = { "low", "high", "better", "difference", "risks", "delta", "m", "unit", "notes", "grouped", "loss",
    "loss_title", "warnings" },
  methods = Comparison,
  describe = describe,
}

---The fields as one line of JSON.
---@return string
function Comparison:to_json()
  return json.encode(class.state(self))
end

---@param state pacile.ModelState
---@param sorted? boolean
---@return string equal for equal lists of classes, labels or quantities
local function answer_names(state, sorted)
  local names = answers.of_loss(protocol.of(state.loss)).names(state.schema)
  if sorted then
    table.sort(names, core.precedes)
  end
  return json.encode(names)
end

---The loss that measures each model. They differ only where the models list different classes or tags.
---@param first pacile.ModelState
---@param second pacile.ModelState
---@param given? pacile.Loss
---@return pacile.LossDefinition[]
local function losses_for(first, second, given)
  local own, other = protocol.of(first.loss), protocol.of(second.loss)
  local are_alike = own.title == other.title and own.name == other.name
  local is_same = store.is_same(first.loss, second.loss, second.loss_record)
  if own.output ~= other.output then
    check.fail("pacile.compare: the first model gives %s, and the second %s", answers.of_loss(own).plural,
      answers.of_loss(other).plural)
  elseif answer_names(first) == answer_names(second) then
    -- Each model of a quantity has its own cap, and each zero_one its own list of outputs.
    if not (given or is_same or own.output == "quantity" or are_alike and own.with_unseen and not own.labelwise) then
      check.fail("pacile.compare: the models' losses differ (%s and %s): give the loss to measure both by", own.title,
        other.title)
    end
    local chosen = given and protocol.of(given) or other.range[2] > own.range[2] and other or own
    if chosen.output ~= own.output or chosen.adapt and chosen.output == "quantity" then
      check.fail("pacile.compare: the loss must be on %s, with all its settings given", answers.of_loss(own).plural)
    end
    return { chosen, chosen }
  elseif given or not are_alike or not (own.with_unseen and not own.labelwise or own.output == "sequence"
    or own.counts_errors and answer_names(first, true) == answer_names(second, true)) then
    check.fail("pacile.compare: the models list different %s, so their losses do not measure the same thing",
      answers.of_loss(own).plural)
  end
  return { own, other }
end

---@param state pacile.ModelState
---@return string?
local function warning_about(state)
  return rules.of(state).gives_sets_or_abstains
    and "only its best single guesses are compared, not its sets, intervals or abstentions"
    or state.certificate and state.certificate.predictor == "gibbs"
    and "its `predict` is compared, not the sampled predictor that its certificate covers" or nil
end

---Both readings of the rows, with the unit that either has. Time comes before groups.
---@param aligned pacile.Data[]
---@param settings pacile.UnitOptions
---@return pacile.Data[]
local function with_one_unit(aligned, settings)
  local first, second = units.as_set(aligned[1], settings), units.as_set(aligned[2], settings)
  local source, both = (second.time or not (first.time or first.groups)) and second or first, {}
  if first.groups and second.groups
    and json.encode(groups.members(first.groups)) ~= json.encode(groups.members(second.groups)) then
    check.fail("pacile.compare: the two models group these rows differently; say how with the option groups")
  end
  for index, data in ipairs { first, second } do
    both[index] = units.like(data, source)
  end
  return both
end

---@param states pacile.ModelState[]
---@param aligned pacile.Data[] the same rows and units, in each model's columns
---@param settings table
---@return integer[][] subsets on each of which the interval must hold
---@return table finding what a certificate would say of them
local function fresh_rows(states, aligned, settings)
  local rows = batches.of(aligned[1], settings.progress)
  local add, conclude = fresh.comparer("pacile.compare", states, settings, rows, function(_, index)
    return aligned[index]
  end)
  local parted = copies.unsplit(rows, settings)
  add(aligned)
  parted.learnt = conclude(parted.originals ~= nil)
  local measured = subsets_of(parted)
  local notes = measured.finding.notes
  notes[#notes + 1] = parted.learnt.scope and "the claim is " .. parted.learnt.scope
  return batch.map(measured.subsets, function(rows_of)
    local chosen = rows_of(rows.whole) or batch.range(1, rows.count)
    return chosen[1] and chosen or check.fail("pacile.compare needs fresh rows, but the model learnt from these")
  end), measured.finding
end

---@param given pacile.Model[]
---@param rows pacile.Data[] the same rows, each as its model reads them
---@param options? table
---@return pacile.Comparison
local function compare_rows(given, rows, options)
  local settings, states, aligned = check.settings("pacile.compare", options, VALIDATORS), {}, {}
  for index, place in ipairs(PLACES) do
    states[index] = model.state(check.value(("pacile.compare: the %s model"):format(place), given[index],
      model.validator))
  end
  local losses, values, risks = losses_for(states[1], states[2], settings.loss), {}, {}
  for index, state in ipairs(states) do
    aligned[index] = predict.examples(state, rows[index])
  end
  aligned = with_one_unit(aligned, settings)
  local data, range, subsets, finding = aligned[1], losses[1].range, fresh_rows(states, aligned, settings)
  local list = warnings(dataset.warnings_about(data, "claim"), data, losses[1])
  list[#list + 1] = claims.warning(states[1].certificate, data) or claims.warning(states[2].certificate, data)
  for index, state in ipairs(states) do
    list[#list + 1] = warning_about(state) and ("the %s model: %s"):format(PLACES[index], warning_about(state))
    local outputs = predict.outputs(rules.point_predictor(state), dataset.raw(aligned[index]), settings.progress)
    values[index] = measure.losses(losses[index], outputs, aligned[index])
    risks[index] = range[1] + (range[2] - range[1]) * evidence.of(values[index], data.groups):mean()
  end
  local function highest(ahead, behind)
    local differences, by_subset = (ahead - behind + 1) / 2, {}
    for index, subset in ipairs(subsets) do
      by_subset[index] = evidence.of(differences:select_rows(subset), data.groups, core.matrix.column(subset))
    end
    local bound = evidence.bound(by_subset, settings.delta / 2, { sequential = data.time ~= nil }).bound
    return inequality.rescale(bound, { range[1] - range[2], range[2] - range[1] })
  end
  local low, high = -highest(values[2], values[1]), highest(values[1], values[2])
  local counted = subsets[#subsets]
  return class.new {
    low = low,
    high = high,
    better = high < 0 and "first" or low > 0 and "second" or nil,
    difference = risks[1] - risks[2],
    risks = risks,
    delta = settings.delta,
    m = #groups.members(batch.select(data.groups, counted) or counted),
    unit = finding.unit,
    notes = finding.notes,
    grouped = finding.grouped,
    loss = losses[1].name,
    loss_title = losses[1].title,
    warnings = list,
  }
end

---@class pacile.CompareOptions: pacile.UnitOptions
---@field delta? number the chance that the interval is wrong; 0.05 by default
---@field loss? pacile.Loss to measure both by, if theirs differ
---@field progress? pacile.ProgressFunction is told how far the work has come

---Which of two models has the lower risk, if some fresh rows show that.
---@param first pacile.Model
---@param second pacile.Model
---@param data pacile.Data rows that played no part in making or choosing either
---@param options? pacile.CompareOptions
---@return pacile.Comparison
local function run(first, second, data, options)
  return compare_rows({ first, second }, { data, data }, options)
end

return { run = run, of_rows = compare_rows, validators = VALIDATORS }
