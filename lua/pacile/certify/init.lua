-- pacile.certify: splits the rows at random, and hands the two parts to a method.
local catalog = require "pacile.loss.catalog"
local check = require "pacile.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local fresh = require "pacile.certify.fresh"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"

---@class pacile.Parts
---@field all pacile.Data
---@field first? pacile.Data what may be learnt from freely, in random order
---@field held pacile.Data what the bound is computed on
---@field rng pacile.Rng

-- A method has `rules` for its own settings, `first_rows(data, settings)` and `certify(parts, settings, fields)`.
local METHODS = {
  holdout = require "pacile.certify.holdout",
  pac_bayes = require "pacile.certify.pac_bayes",
}

local SHARED = check.merge(fresh.rules, {
  loss = protocol.rule,
  seed = check.seed,
  method = check.one_of(table.unpack(check.sorted_keys(METHODS))),
  kernel = check.default(check.one_of("auto", "linear", "rbf"), "auto"),
  progress = check.callback,
})

local RULES = SHARED
for _, method in next, METHODS do
  RULES = check.merge(RULES, method.rules)
end

local certify = {}

---Checks the options, and fills in the defaults.
---@param options any
---@return table
function certify.settings(options)
  local settings, given = check.settings("pacile.certify", options, RULES), check.merge(options or {})
  settings.method = settings.method or given.prior_share and "pac_bayes" or "holdout"
  for _, name in ipairs(check.sorted_keys(given)) do
    if not SHARED[name] and not METHODS[settings.method].rules[name] then
      check.fail('pacile.certify: %s does not go with method = "%s"', name, settings.method)
    end
  end
  if given.learner and given.kernel then
    check.fail("pacile.certify: kernel does not go with learner, which makes that choice itself")
  end
  return settings
end

---@class pacile.CertifyOptions
---@field loss? pacile.Loss Hamming by default, or multiclass for a class column
---@field delta? number the chance that the bound is wrong, 0.05 by default
---@field seed? integer
---@field method? "holdout"|"pac_bayes"
---@field kernel? "auto"|"linear"|"rbf"
---@field per_label? boolean
---@field held_share? number for "holdout"
---@field learner? pacile.Learner|table for "holdout"
---@field prior_share? number for "pac_bayes", which it implies
---@field progress? pacile.ProgressFunction

---Learns a predictor, and bounds its expected loss on new data.
---@param data pacile.Data
---@param options? pacile.CertifyOptions
---@return pacile.Model
---@return pacile.Certificate
function certify.run(data, options)
  local settings, all = certify.settings(options), dataset.check(data, "the data")
  -- Checked before the shuffle, so that an error names the row as the user knows it.
  if settings.loss or not settings.learner then
    protocol.of(settings.loss or catalog.default(all)).check(all.y)
  end
  local method, rows = METHODS[settings.method], all:size()
  local first_rows = method.first_rows(all, settings)
  if first_rows > 0 and rows < 2 then
    check.fail("pacile.certify needs at least 2 rows: one to learn from, and one to measure on")
  end
  first_rows = math.min(first_rows, rows - 1)
  local rng = core.rng.new(settings.seed)
  local order = rng:permutation(rows)
  local parts = {
    all = all,
    first = first_rows > 0 and all:select(table.move(order, 1, first_rows, 1, {})) or nil,
    held = all:select(table.move(order, first_rows + 1, rows, 1, {})),
    rng = rng,
  }
  local predictor, issued = method.certify(parts, settings, { seed = settings.seed, assumptions = {} })
  return model.rule.accepts(predictor) and model.certified(predictor, issued, all.x) or predictor, issued
end

return certify
