-- The parts of a report that say what a certificate claims, and on what terms.
local charts = require "pacile.tools.report.charts"
local html = require "pacile.tools.report.html"
local map = require("pacile.math.batch").map
local numbers = require "pacile.tools.report.numbers"
local scope = require "pacile.certify.scope"
local wording = require "pacile.model.certificate.wording"

local claim = {}

local element, plain = html.element, numbers.plain

---The claim in one sentence, and whatever must be read with it.
---@param certificate pacile.Certificate
---@param goals pacile.Html[] what it claims of each goal
---@param alerts string[] from the rows
---@return pacile.Html
function claim.headline(certificate, goals, alerts)
  local format = numbers.for_loss(certificate.loss_title)
  local is_doubtful = certificate.beats_baseline == false or certificate.bound >= (certificate.baseline or math.huge)
  local subject = certificate.predictor == "gibbs" and "sampled predictor"
    or certificate.goal and not wording.is_traded(certificate) and "model's best guess" or "model"
  local function alert(text)
    return element("p.alert", text)
  end
  return {
    element("h1", {
      ("With %s confidence, %s "):format(wording.confidence(certificate.delta), wording.scope(certificate)),
      map(goals, function(goal)
        return { goal, ", and " }
      end),
      ("the expected %s of the %s is "):format(certificate.loss_title, subject),
      element("b", "at most " .. numbers.at_most(format, certificate.bound)), ".",
    }),
    map(alerts, alert),
    certificate.predictor == "gibbs" and alert(certificate.mean_bound
      and ("For the model's ordinary predictions, the bound is %s."):format(
        numbers.at_most(format, certificate.mean_bound))
      or "The model's ordinary predictions are not covered."),
    certificate.period ~= nil
      and alert "The future is not covered. The bound carries on only while the source stays as it was in that period.",
    is_doubtful and not wording.is_traded(certificate)
      and alert "The bound does not show that the model beats always giving the same answer.",
    map(certificate.warnings, function(warning)
      return alert(html.sentence(warning))
    end),
  }
end

---@param certificate pacile.Certificate
---@param schema pacile.Schema
---@return pacile.Html
function claim.bound(certificate, schema)
  local title, baseline = certificate.loss_title, certificate.baseline
  local format, share = numbers.for_loss(title)
  local meaning = share or certificate.loss_meaning
  local is_special = wording.covers(certificate) ~= wording.covers({ predictor = "mean" } --[[@as any]])
  local row = schema.sequences and "a whole sequence, such as a sentence" or schema.items
    and ("all the records with the same %s"):format(type(schema.query) == "string" and schema.query or "query")
  return html.section("The bound", {
    row and element("p.lead", ("In this report, a row is %s."):format(row)) or false,
    element("p.lead", ("The %s %s. Lower is better."):format(title, meaning and "is " .. meaning
      or ("scores each answer from %s to %s"):format(plain(certificate.range[1]), plain(certificate.range[2])))),
    charts.bars({
      { label = ("Measured on %s %s"):format(plain(certificate.m), certificate.grouped and "groups" or "rows"),
        value = certificate.empirical_risk, text = format(certificate.empirical_risk) },
      { label = "Certified bound, which allows for luck in that sample", class = "certified",
        value = certificate.bound, text = numbers.at_most(format, certificate.bound) },
      baseline and { label = "Baseline: always giving the best single answer", class = "reference", value = baseline,
        text = format(baseline) },
    }, math.min(0, certificate.range[1])),
    element("p", {
      certificate.beats_baseline and "A test shows that the model beats the baseline. " or false,
      ("The bound is on an average, and promises nothing for any one row. The chance of drawing a sample that makes "
        .. "this certificate false is at most %s."):format(numbers.at_most(numbers.percent, certificate.delta)),
    }),
    is_special and element("p", ("It covers %s."):format(certificate.goal and certificate.goal.name == "coverage"
      and "the model's best single guess, which each of its answers includes"
      or (wording.covers(certificate):gsub("`", "")))),
  }, "certified")
end

---@param certificate pacile.Certificate
---@return pacile.Html
function claim.labels(certificate)
  return certificate.labels ~= nil and html.section("Each label", {
    element("p.lead", "How often each label is wrong. These bounds and the main one all hold together."),
    html.table({ "Label", "Measured", "At most" }, map(certificate.labels, function(label)
      return { label.name, numbers.percent(label.empirical_risk), numbers.at_most(numbers.percent, label.bound) }
    end)),
  }, "certified")
end

---@param certificate pacile.Certificate
---@return pacile.Html
function claim.terms(certificate)
  local period, row_risk = certificate.period, certificate.row_risk
  local groups = certificate.grouped and {
    "Rows that belong together were kept together, and each group counts once, whatever its size.",
    row_risk and (" Counted by rows, the measured loss is %s."):format(
      numbers.for_loss(certificate.loss_title)(row_risk)) or false,
  } or period and "Rows were not grouped, as a claim about a period does not need them to be independent."
    or "Rows were not grouped. If several come from one person or thing, the claim may not hold for a new one."
  local notes = {}
  for _, note in ipairs(certificate.notes) do
    notes[#notes + 1] = note ~= scope.COPIES and note or nil
  end
  return html.section("What it assumes", {
    element("p.lead", "The claim can't check these for itself. If one is untrue, the claim may be too."),
    html.list(certificate.assumptions),
    element("h3", "What was done about the rows"),
    html.definitions {
      { "Copies", certificate.copies and "Some rows are copies of others, and the bound allows for that."
        or "No row was treated as a copy of another." },
      { "Groups", groups },
      { "Time", period and ("The rows were taken in order of time, and the claim holds %s."):format(
        wording.scope(certificate))
        or "The order of the rows was not used. The claim ends if the source of the data changes." },
    },
    html.list(notes),
  })
end

return claim
