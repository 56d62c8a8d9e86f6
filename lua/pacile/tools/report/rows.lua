-- The parts of a report that come from rows given with it. Nothing in them is certified.
local charts = require "pacile.tools.report.charts"
local check = require "pacile.support.check"
local claims = require "pacile.certify.claims"
local core = require "pacile.core"
local curve = require "pacile.certify.goal.curve"
local dataset = require "pacile.data.dataset"
local evidence = require "pacile.certify.evidence"
local fingerprint = require "pacile.model.fingerprint"
local goal = require "pacile.certify.goal"
local goals = require "pacile.tools.report.goals"
local html = require "pacile.tools.report.html"
local importance = require "pacile.evaluate.importance"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local map = require("pacile.math.batch").map
local mistakes = require "pacile.tools.report.mistakes"
local models = require "pacile.model"
local numbers = require "pacile.tools.report.numbers"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local unseen = require "pacile.loss.unseen"
local verdict = require "pacile.certify.verdict"
local weakest_slices = require "pacile.tools.report.slices"

local rows = {}

local element, plain = html.element, numbers.plain

local ALPHA = 0.05
-- Each column that is shuffled takes a pass over the sample, so wide models get fewer rows, and the widest none.
local MOST_SAMPLED, FEWEST_SAMPLED, MOST_PREDICTIONS, MOST_SHOWN = 5000, 300, 100000, 10

---A model's results on the rows.
---@class pacile.ReportRows
---@field model pacile.Model
---@field state pacile.ModelState
---@field loss pacile.LossDefinition
---@field format pacile.NumberFormat of that loss
---@field data pacile.Data in the model's columns
---@field given pacile.Data with the columns that it came with
---@field shuffled integer[] the rows, in a random order
---@field outputs any its best single guesses
---@field losses number[] each row's
---@field overlap? string a warning, if it learnt from some of them
---@field contradicted boolean
---@field tested pacile.TestedClaim[]
---@field progress? pacile.ProgressFunction

---@param model pacile.Model with a certificate
---@param data any
---@param settings pacile.ReportOptions
---@return pacile.ReportRows
function rows.measure(model, data, settings)
  local state, loss = models.state(model), protocol.of(model.loss)
  local aligned, raw = predict.examples(state, data)
  local outputs = predict.outputs(rules.point_predictor(state), raw, settings.progress)
  local found, tested = verdict(state, aligned, ALPHA, settings)
  return {
    model = model, state = state, loss = loss, format = numbers.for_loss(loss.title), data = aligned,
    shuffled = core.rng.new(1):permutation(aligned:size()), outputs = outputs,
    losses = unseen.values(loss, outputs, aligned.y, dataset.unseen(aligned)):column(1),
    overlap = fingerprint.overlap(state.fingerprint, aligned), contradicted = found == "contradicted", tested = tested,
    given = dataset.check(data, "the data"), progress = settings.progress,
  }
end

---@param measured pacile.ReportRows
---@return pacile.GoalCurve[]
function rows.curves(measured)
  return curve.of(check.merge(goal.scores_on(measured.state, measured.data),
    { unseen = dataset.unseen(measured.data), first = 1 }))
end

---@param measured pacile.ReportRows
---@return pacile.Html
local function summary(measured)
  local certificate, data = measured.state.certificate --[[@as pacile.Certificate]], measured.data
  local risk, warnings = evidence.of(core.matrix.column(measured.losses), data.groups), { measured.overlap }
  warnings[#warnings + 1] = claims.warning(certificate, data)
  warnings[#warnings + 1] = unseen.warning(measured.loss, dataset.unseen(data))
  local lines = map(claims.list(certificate), function(claim, place)
    local words, tested = claim.goal and goals.words(certificate, claim.goal), measured.tested[place]
    local format = words and words.format or measured.format
    return { html.capital((claims.in_words(certificate, claim))),
      tested.mean and format(claims.level(certificate, claim, tested.mean)) or "–",
      { { words and words.level or "at most " .. numbers.at_most(format, (claim.subgroup or certificate).bound),
        tested.contradicted and element("div.unmet", "contradicted") } } }
  end)
  if certificate.predictor == "gibbs" then
    lines[#lines + 1] = { "The same for ordinary predictions", measured.format(risk:mean()),
      certificate.mean_bound and "at most " .. numbers.at_most(measured.format, certificate.mean_bound) or "–" }
  end
  return html.section("On the rows given with this report", {
    map(warnings, function(warning)
      return element("p.alert", html.sentence(warning))
    end),
    element("p.lead", { ("There are %s rows%s. "):format(plain(data:size()),
      data.groups and (" in %s groups"):format(plain(risk.m)) or ""),
      measured.contradicted and element("b", "They contradict the certificate, by a test at the 5% level.")
      or measured.overlap and "As they are not fresh, they are no test of the certificate."
      or "They do not contradict the certificate, by a test at the 5% level, which allows for luck in them." }),
    html.table({ "Figure", "On these rows", "Certified" }, lines),
  }, "measured")
end

---@param measured pacile.ReportRows
---@return pacile.Html
local function columns(measured)
  local schema, bars = measured.state.schema, {}
  local count = schema.width + #(schema.texts or {})
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    count = kind.column_names and count or 0
  end
  if count == 0 or measured.model.certificate.given or layout.count_sources(schema) < 2 then
    return false
  elseif count > MOST_PREDICTIONS // FEWEST_SAMPLED then
    return html.section("The columns that matter", element("p", ("There are %s, too many to try each one here. "
      .. "In Lua, model:importance ranks them."):format(plain(count))))
  end
  local size = math.min(MOST_PREDICTIONS // count, MOST_SAMPLED, #measured.shuffled)
  local sample = measured.data:select(table.move(measured.shuffled, 1, size, 1, {}))
  local repeats = math.min(3, MOST_PREDICTIONS // (count * size))
  local found = importance(measured.model, sample, { repeats = repeats, progress = measured.progress })
  for place, column in ipairs(found) do
    bars[place] = place <= MOST_SHOWN and column.importance > 0
      and { label = column.name, value = column.importance,
        text = "+" .. measured.format(column.importance):gsub("%%", " points") }
      or nil
  end
  return html.section("The columns that matter", {
    element("p.lead", ("What is added to the %s when one column is shuffled among %s of the rows. This shows what the "
      .. "model relies on, and not what causes the answer."):format(measured.loss.title, plain(size))),
    bars[1] and charts.bars(bars) or element("p", "No one column adds anything."),
  }, "measured")
end

---@param measured pacile.ReportRows
---@return pacile.Html
local function slices(measured)
  local function bar(name, count, sum, class)
    return { label = { name, element("span.faint", (" (%s rows)"):format(plain(count))) }, value = sum / count,
      text = measured.format(sum / count), class = class }
  end
  local bars = {}
  for place, slice in ipairs(weakest_slices(measured.given, measured.losses, measured.progress)) do
    bars[place] = bar(slice.name, slice.rows, slice.sum)
  end
  bars[#bars + 1] = bar("All rows", #measured.losses, core.matrix.column(measured.losses):sum(), "reference")
  return html.section("Where it is weakest", bars[2] and {
    element("p.lead", ("The %s on the slices of these rows where it is clearly higher. They were picked for being the "
      .. "worst, so they may look worse than they are. The bound does not hold for a slice."):format(
      measured.loss.title)),
    charts.bars(bars, math.min(0, measured.loss.range[1])),
  } or element("p", ("No slice of these rows, by %s, is clearly worse than the rest."):format(
    measured.state.widths[1] > 0 and "one column" or "their length")), "measured")
end

---@param measured pacile.ReportRows
---@return pacile.Html
function rows.sections(measured)
  return { summary(measured), mistakes(measured), columns(measured), slices(measured) }
end

return rows
