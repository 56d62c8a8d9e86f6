-- pacile.certify: splits the rows at random, and hands the two parts to a method.
local base = require "pacile.learner.base"
local catalog = require "pacile.loss.catalog"
local check = require "pacile.support.check"
local cut = require "pacile.data.cut"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local fingerprint = require "pacile.model.fingerprint"
local goal = require "pacile.certify.goal"
local groups = require "pacile.data.groups"
local measure = require "pacile.certify.measure"
local model = require "pacile.model"
local protocol = require "pacile.loss.protocol"
local report_progress = require "pacile.support.progress"
local signs = require "pacile.data.signs"
local warnings = require "pacile.certify.warnings"

---@class pacile.Parts
---@field all pacile.Data
---@field first? pacile.Data what may be learnt from freely, in random order
---@field held pacile.Data what the bound is computed on
---@field held_count integer its rows, or groups
---@field cut pacile.Cut which rows of `all` the parts are
---@field digests pacile.Matrix of all the rows
---@field rng pacile.Rng
---@field warning? string of copies

---@class pacile.Method
---@field rules table<string, pacile.Rule> its own settings
---@field first_rows fun(rows: integer, settings: pacile.CertifyOptions, loss?: pacile.LossDefinition): integer
---@field certify fun(parts: pacile.Parts, settings: pacile.CertifyOptions): any, pacile.Certificate

---To add a method, write its module and list it here.
---@type table<string, pacile.Method>
local METHODS = {
  holdout = require "pacile.certify.holdout",
  pac_bayes = require "pacile.certify.pac_bayes",
  progressive = require "pacile.certify.progressive",
}

local SHARED = check.rules(measure.rules, {
  loss = protocol.rule,
  seed = check.seed,
  method = check.one_of(table.unpack(check.sorted_keys(METHODS))),
  kernel = check.default(check.one_of("auto", "linear", "rbf"), "auto"),
  progress = check.callback,
})

local RULES = SHARED
for _, method in next, METHODS do
  RULES = check.rules(RULES, method.rules)
end

local certify = { methods = METHODS }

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
  goal.check_settings(settings)
  return settings
end

---@class pacile.CertifyOptions
---@field loss? pacile.Loss by default `multiclass`, `absolute`, `hamming` or `token`, by the answers
---@field delta? number the chance that the bound is wrong, 0.05 by default
---@field seed? integer fixes the split and all sampling; 1 by default
---@field method? "holdout"|"pac_bayes"|"progressive" "holdout" by default
---@field kernel? "auto"|"linear"|"rbf" "linear" or "rbf" allows only a ridge regression with that kernel
---@field per_label? boolean also bound each label's error rate. The main bound gets δ/2, and the labels share the rest
---@field groups? pacile.Groups|"duplicates" each row's group, in place of the data set's own
---@field held_share? number the share of rows to measure on; not for "pac_bayes"
---@field learner? pacile.Learner|table anything with `fit(data)`; `learner.auto` by default. Not for "pac_bayes"
---@field goal? { recall?: number, precision?: number, coverage?: number, error?: number } one of them, for "holdout"
---@field positive? string|number the class that recall or precision is of; the rarest by default
---@field stages? integer the number of models, for "progressive"; 10 by default
---@field prior_share? number the share of rows that the prior learns from; 0.5 by default. It implies "pac_bayes"
---@field progress? pacile.ProgressFunction is told how far the work has come

---Learns a predictor, and bounds its expected loss on new data.
---@param data pacile.Data
---@param options? pacile.CertifyOptions
---@return pacile.Model
---@return pacile.Certificate
function certify.run(data, options)
  local settings, all = certify.settings(options), dataset.check(data, "the data")
  local loss = (settings.loss or not settings.learner) and protocol.of(settings.loss or catalog.default(all)) or nil
  all = signs.for_loss(all, loss or base.loss_of(settings.learner, all) or {})
  -- Checked before the shuffle, so that an error names the row as the user knows it.
  if loss then
    loss.check(all.y)
    all = base.on_levels(all, loss)
    -- A loss that has yet to see the answers is checked once it has.
    if settings.goal and not loss.adapt then
      goal.check(settings, loss, all)
    end
  end
  all = cut.grouped(all, settings.groups)
  local method = METHODS[settings.method]
  local rows = cut.new(all, settings.seed, function(count)
    return method.first_rows(count, settings, loss)
  end)
  report_progress(settings.progress, "cutting the rows", 0)
  local held = all:select(rows.held)
  report_progress(settings.progress, "cutting the rows", #rows.held, all:size())
  local first = rows.first[1] and cut.part(all, rows.first)
  local parts = {
    all = all,
    first = first,
    held = held,
    held_count = held.groups and #groups.members(held.groups) or held:size(),
    cut = rows,
    digests = rows.digests,
    rng = rows.rng,
    warning = warnings.of_copies(all, rows.digests, rows.first, settings.progress),
  }
  local predictor, issued = method.certify(parts, settings)
  if not model.rule.accepts(predictor) then
    return predictor, issued
  end
  report_progress(settings.progress, "taking the rows' fingerprint", 0)
  local own = protocol.of(predictor.loss)
  -- The held rows have shaped a posterior, the later stages, or the threshold of a goal.
  local learnt = base.on_levels((issued.predictor == "gibbs" or issued.goal) and all or parts.first, own)
  local whole = base.on_levels(all, own)
  local digests = whole == all and rows.digests or digest.rows(whole)
  return model.certified(predictor, issued, fingerprint.of_part(learnt, digests)), issued
end

return certify
