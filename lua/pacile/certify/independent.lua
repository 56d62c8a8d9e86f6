-- Independent units in memory, as the methods other than hold-out take them.
local base = require "pacile.learner.base"
local batches = require "pacile.data.batches"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local fingerprint = require "pacile.model.fingerprint"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local scope = require "pacile.certify.scope"
local units = require "pacile.data.units"

local independent = {}

---@class pacile.Parts
---@field all pacile.Data
---@field training integer[] its rows that may be learnt from freely, in random order
---@field held_out integer[] those that the bound is computed on, likewise
---@field finding table what a certificate says of them

---Where only some rows have a group, those. The others may depend on each other just as much.
---@param rows pacile.Batches in memory
---@return pacile.Batches|{ has_lost_unnamed?: boolean }
function independent.named_rows(rows)
  local data = rows.whole.data
  local named = units.named_rows(data)
  return named[1] and #named < rows.count
    and check.merge(batches.of(data:select(named), rows.progress), { has_lost_unnamed = true }) or rows
end

---@param parted pacile.Partitioned
---@param settings table
---@return pacile.Parts
function independent.parts(parted, settings)
  local whole, made = parted.rows.whole --[[@as pacile.Batch]], parted.split
  local finding = scope.of(parted.rows.schema, made.unit, made.named < parted.rows.count)
  finding.seed, finding.copies, finding.predictor = settings.seed, parted.reduced_from and true, "gibbs"
  finding.notes[#finding.notes + 1] = parted.reduced_from and scope.ONE_OF_EACH
  finding.notes[#finding.notes + 1] = (parted.rows --[[@as table]]).has_lost_unnamed and scope.ONLY_NAMED
  local loss = not settings.learner and protocol.of(settings.loss or catalog.default(whole.data))
  return {
    all = loss and base.on_levels(whole.data, loss) or whole.data,
    training = made:shuffle(whole, made:training(whole)),
    held_out = made:shuffle(whole, made:held_out(whole)),
    finding = finding,
  }
end

---The model with its certificate. All the rows have shaped it.
---@param given pacile.Model
---@param issued pacile.Certificate
---@param parted pacile.Partitioned
---@return pacile.Model
---@return pacile.Certificate
function independent.certified(given, issued, parted)
  local all = predict.examples(model.state(given), parted.reduced_from or parted.rows.whole.data)
  return model.certified(given, issued, fingerprint.of(all)), issued
end

return independent
