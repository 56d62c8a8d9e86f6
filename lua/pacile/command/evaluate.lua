-- pacile evaluate MODEL FILE
local check = require "pacile.support.check"
local claims = require "pacile.certify.claims"
local console = require "pacile.command.console"
local dataset = require "pacile.data.dataset"
local evidence = require "pacile.certify.evidence"
local fingerprint = require "pacile.model.fingerprint"
local flags = require "pacile.command.flags"
local goal = require "pacile.certify.goal"
local groups = require "pacile.data.groups"
local json = require "pacile.support.json"
local kinds = require "pacile.command.kinds"
local labelled = require "pacile.command.labelled"
local models = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local structure = require "pacile.command.structure"
local units = require "pacile.data.units"
local unseen = require "pacile.loss.unseen"
local verdict = require "pacile.certify.verdict"
local wording = require "pacile.model.certificate.wording"

local OPTIONS = {
  alpha = { help = "the chance of calling a true certificate contradicted (default: 0.05)", shape = "number" },
}
local VALIDATORS = { alpha = check.default(check.probability, 0.05) }

---Adds the verdict on the certificate, and how the model does on its goals and in its subgroups.
---@param results table
---@param state pacile.ModelState
---@param data pacile.Data
---@param options { alpha: number }|pacile.UnitOptions
local function judge(results, state, data, options)
  local certificate = state.certificate --[[@as pacile.Certificate]]
  local found, tested = verdict(state, data, options.alpha, options)
  results.verdict, results.alpha, results.contradicts, results.claims = found, options.alpha, {}, {}
  results.bound, results.predictor = certificate.bound, certificate.predictor
  table.insert(results.warnings, claims.warning(certificate, data))
  for index, claim in ipairs(claims.list(certificate)) do
    local own, test, subgroup = claim.goal, tested[index], claim.subgroup and claim.subgroup.name
    local entry = { name = own and own.name, subgroup = subgroup, m = test.m, contradicted = test.contradicted,
      measured = test.mean and claims.level(certificate, claim, test.mean), supported = own and own.supported,
      bound = not own and (claim.subgroup or certificate).bound or nil }
    if own and not subgroup then
      local costs, rows = goal.costs(state, data, own.name)
      entry.cost, entry.cost_meaning = evidence.of(costs, data.groups, rows):mean(), own.cost_meaning
      results.goal = results.goal or entry
    end
    results.claims[index] = entry
    table.insert(results.contradicts, test.contradicted
      and (own and "goal" or "bound") .. (subgroup and " in " .. check.show(subgroup) or "") or nil)
  end
end

---The loss and the metrics are those of the best single guess, where the model gives sets or intervals or abstains.
---@param model pacile.Model
---@param data pacile.Data
---@param options { alpha: number, per_label?: boolean }|pacile.UnitOptions
---@return table
local function measure(model, data, options)
  local state, loss = models.state(model), protocol.of(model.loss)
  local aligned, raw = predict.examples(state, data)
  local warnings = { fingerprint.overlap(state.fingerprint, aligned) }
  warnings[#warnings + 1] = unseen.warning(loss, dataset.unseen(aligned))
  local more = kinds.of(model).measure
  local outputs = more and predict.outputs(rules.point_predictor(state), raw, console.progress)
  local results = more and more { model = model, data = aligned, outputs = outputs, per_label = options.per_label }
    or {}
  results.loss, results.rows, results.warnings = loss.name, data:size(), warnings
  results.unit, results.groups = units.of(aligned), aligned.groups and #groups.members(aligned.groups)
  results.risk, results.gibbs_risk = model:risk(aligned), (state.std or state.stages) and model:gibbs_risk(aligned)
  if model.certificate then
    judge(results, state, aligned, options)
  end
  return results
end

---@param results table
---@return string
local function verdict_in_words(results)
  local level = console.number(results.alpha)
  return results.verdict == "consistent" and ("consistent with the certificate, by a test at level %s"):format(level)
    or ("these rows contradict the certificate's %s, by a test at level %s"):format(
      table.concat(results.contradicts, " and "), level)
end

---@param model pacile.Model
---@param results table
local function show(model, results)
  local certificate, by_subgroup = model.certificate, { { "in each subgroup", "count", "measured", "certified" } }
  local title = protocol.of(model.loss).title
    .. (rules.of(models.state(model)).gives_sets_or_abstains and " of its best guess" or "")
  local rows = { { "rows", results.rows }, results.groups and { "groups", results.groups } }
  rows[#rows + 1] = { title .. (results.groups and ", by group" or ""), results.risk }
  if results.gibbs_risk then
    rows[#rows + 1] = { "the same, sampled predictor", results.gibbs_risk }
  end
  if certificate then
    rows[#rows + 1] = { ("certified bound (%s)"):format(results.predictor), wording.at_most(results.bound) }
    for index, claim in ipairs(claims.list(certificate)) do
      local own, about, level = results.claims[index], claims.in_words(certificate, claim)
      if claim.subgroup then
        by_subgroup[#by_subgroup + 1] = { about, own.m, own.measured or "no row counts", level }
      elseif claim.goal then
        rows[#rows + 1] = { about, own.measured or "no row counts" }
        rows[#rows + 1] = { "certified goal", level }
        rows[#rows + 1] = { own.cost_meaning, own.cost }
      end
    end
    rows[#rows + 1] = { "verdict", verdict_in_words(results) }
  end
  for _, name in ipairs(check.sorted_keys(results.metrics or {})) do
    rows[#rows + 1] = { name, results.metrics[name] }
  end
  local tables = kinds.of(model).tables
  local shown = { rows, table.unpack(tables and tables(results) or {}) }
  if by_subgroup[2] then
    table.insert(shown, 2, by_subgroup)
  end
  console.tables(shown)
end

return {
  declare = function(command)
    command:argument("model", "a saved model")
    command:argument("file", "the data, or - for standard input")
    command:flag("--json", "print the results as JSON")
    command:flag("--per-label", "add a line for each label"):hidden_name("--per_label")
    command:flag("--check", "exit with 3 if the rows contradict the certificate")
    flags.declare(command, "Verdict", check.merge(OPTIONS, labelled.flags))
  end,
  run = function(arguments)
    local options = console.checking_usage(check.settings, "evaluate", flags.options(arguments, OPTIONS), VALIDATORS)
    options = check.merge(options, labelled.unit_options(arguments, "evaluate"), { per_label = arguments.per_label })
    local model = structure.load_model(arguments.model, arguments)
    if arguments.check and not model.certificate then
      console.stop(arguments.model .. " has no certificate to check")
    end
    local results = measure(model, labelled.read(arguments, model), options)
    if arguments.per_label and not results.labels then
      console.stop("--per-label needs a model of label sets", 2)
    end
    for _, warning in ipairs(results.warnings) do
      console.note("warning: " .. warning)
    end
    if arguments.json then
      console.print(json.encode(results))
    else
      show(model, results)
    end
    return arguments.check and results.verdict == "contradicted" and 3 or 0
  end,
}
