-- The last pass: the model's losses on the held rows, and the certificate that they give.
local baseline = require "pacile.certify.baseline"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local evidence = require "pacile.certify.stream.evidence"
local footprint = require "pacile.certify.stream.footprint"
local group_means = require "pacile.certify.stream.group_means"
local inequality = require "pacile.certify.inequality"
local issue = require "pacile.certify.issue"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local refusal = require "pacile.read.refusal"
local reservoir = require "pacile.certify.stream.reservoir"
local sources = require "pacile.certify.stream.sources"
local split = require "pacile.certify.stream.split"
local unlisted = require "pacile.loss.unlisted"
local warnings = require "pacile.certify.warnings"

local matrix = core.matrix

local ANSWERS_ROOM, ANSWER_BYTES, LISTED_ANSWER_BYTES, COORDINATE_BYTES = 0.2, 200, 2000, 16
local ANSWER_FIELDS = { "outputs", "labels", "parents", "tags", "target", "classes", "quantities", "sorted_classes" }

---The best constant is no sum, so the baseline is that of a uniform sample of the units: all, if their answers fit.
---@param rows pacile.StreamedRows
---@param loss pacile.LossDefinition
---@param room number
---@return pacile.Reservoir
local function answer_sample(rows, loss, room)
  local bytes = (loss.dimension and ANSWER_BYTES or LISTED_ANSWER_BYTES)
    + COORDINATE_BYTES * math.max(rows.schema.outputs, loss.dimension or 0)
  local most = ANSWERS_ROOM * room / bytes
  return reservoir.new {
    share = rows.count <= most and 1 or 0.7 * most / rows.count,
    rows = most,
    bytes = math.huge,
    costs = function(data)
      return matrix.zeros(data:size(), 1):column(1)
    end,
  }
end

---@param schema pacile.Schema
---@return pacile.Schema that of the answers alone, beside one column of zeros
local function without_features(schema)
  local bare = { width = 1, categories = {} }
  for _, field in ipairs(ANSWER_FIELDS) do
    bare[field] = schema[field]
  end
  return bare
end

---Evidence on each column of the units' values: their loss in [0, 1], and then each label's error.
---@param loss pacile.LossDefinition
---@param labels integer
---@param grouped boolean a group's mean loss is not 0 or 1, even where each row's is
---@param stake? number
---@param settings table
---@return pacile.Evidence[]
local function new_evidence(loss, labels, grouped, stake, settings)
  local delta = measure.main_delta(loss, settings)
  local list = { evidence.new(delta, loss.binary and not grouped, stake) }
  for label = 1, labels do
    list[label + 1] = evidence.new(delta / labels, not grouped)
  end
  return list
end

---@param state pacile.ModelState
---@param held pacile.Data
---@param job pacile.StreamJob
---@return pacile.Matrix values the columns of `new_evidence`, and last the loss itself
local function values_of(state, held, job)
  local loss, outputs = protocol.of(state.loss), predict.outputs(state, dataset.raw(held), job.progress)
  local losses = unlisted.values(loss, outputs, held.y, dataset.unlisted(held))
  local parts = { inequality.unit_losses(losses, loss.range), losses }
  if job.settings.per_label then
    local differences = outputs - held.y
    table.insert(parts, 2, matrix.multiply_cells(differences, differences))
  end
  return matrix.join(parts)
end

---@class pacile.StreamedFit
---@field model pacile.Model
---@field learnt_rows integer
---@field stake? number chosen without the held rows
---@field assumptions string[]
---@field note? string for the report

---@param fitted pacile.StreamedFit
---@param rows pacile.StreamedRows
---@param parted pacile.Split
---@param first pacile.FirstPart
---@param job pacile.StreamJob
---@return pacile.Certificate
---@return pacile.Fingerprint
return function(fitted, rows, parted, first, job)
  local state, settings, team = model.state(fitted.model), job.settings, job.team
  local loss, names = protocol.of(state.loss), settings.per_label and fitted.model.label_names or {}
  local lists, loss_sum = new_evidence(loss, #names, parted.grouped, fitted.stake, settings), 0
  local function absorb(values)
    for column, own in ipairs(lists) do
      own:add(values:select_columns { column })
    end
    loss_sum = loss_sum + values:select_columns { #lists + 1 }:sum()
  end
  local add_to_groups, finish_groups = group_means.new(parted.units, #lists + 1, job)
  local note_digests, finish_digests = footprint(first, parted, team)
  local answers, bare = answer_sample(rows, loss, job.room), without_features(state.schema)

  rows:each("measuring the held rows", function(batch)
    local data, draws = predict.examples(state, batch.data), parted:draws(batch)
    local held, keys = split.between(draws, parted.first_share, 1), parted.grouped and parted:keys(batch)
    local digests = rawequal(data.y, batch.data.y) and batch.digests or digest.rows(data)
    note_digests(data, digests, split.between(draws, 0, parted.first_share), held)
    local all = { x = matrix.zeros(#draws, 1), y = data.y, schema = bare, unlisted = dataset.unlisted(data) }
    all.groups = keys and keys:column(1) or nil
    answers:add(split.between(draws, 0, answers.threshold), draws, function(chosen)
      return dataset.wrap(all):select(chosen)
    end)
    if held[1] and keys then
      add_to_groups(keys:select_rows(held), values_of(state, data:select(held), job))
    elseif held[1] then
      absorb(values_of(state, data:select(held), job))
    end
  end)
  if parted.grouped then
    finish_groups(absorb)
  end

  local sums = team:sum_list { lists[1].count, loss_sum }
  local m, inequalities, risks = math.floor(sums[1]), {}, {}
  if m == 0 then
    refusal.throw("there are too few rows or groups to split: none was held")
  end
  for index, own in ipairs(lists) do
    inequalities[index - 1], risks[index - 1] = own:finish(team, m)
  end
  local learnt_from, copies = finish_digests(rows.count - first.rows)
  local sampled, noted = answers:finish(team, bare), { warnings = {}, topics = {} }
  for _, theirs in ipairs(team:gather { warnings = rows.warnings, topics = rows.topics }) do
    sources.add_warnings(noted, theirs)
  end
  rows.warnings, rows.topics = noted.warnings, noted.topics
  local found = team:decide(function()
    local parts = sampled and dataset.parts(sampled) or { x = matrix.zeros(1, 1), schema = bare }
    parts.warnings, parts.topics = rows.warnings, rows.topics
    local found = { warnings = warnings.list(dataset.wrap(parts), loss, copies) }
    -- Groups so large that they overflow the sample would be under-represented in it.
    if sampled and not (answers.overflowed and parted.grouped) then
      found.baseline, found.is_beaten = baseline.compare(loss, sampled, inequalities[0], settings)
    end
    return found
  end)
  return issue(loss, {
    delta = settings.delta,
    method = "holdout",
    predictor = "mean",
    empirical_risk = sums[2] / m,
    m = m,
    grouped = parted.grouped or nil,
    kl = 0,
    inequality = inequalities[0],
    baseline = found.baseline,
    beats_baseline = found.is_beaten,
    labels = settings.per_label and measure.labels(names, risks, settings.delta, function(label)
      return inequalities[label]
    end) or nil,
    seed = settings.seed,
    assumptions = fitted.assumptions,
    warnings = found.warnings,
  }), learnt_from
end
