-- pacile describe MODEL
local answers = require "pacile.data.answers"
local certificates = require "pacile.model.certificate"
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local console = require "pacile.command.console"
local heaviest_words = require "pacile.evaluate.words"
local input = require "pacile.command.input"
local inputs = require "pacile.data.inputs"
local json = require "pacile.support.json"
local layout = require "pacile.data.layout"
local load = require "pacile.model.load"
local models = require "pacile.model"
local protocol = require "pacile.loss.protocol"

local describe_model = {}

local MOST_SHOWN, WORDS = 20, 10

---Whether the file starts as a saved model does, also after a tool has indented it.
---@param path string
---@return boolean
function describe_model.is_model(path)
  local file = path ~= "-" and input.is_regular(path) and io.open(path, "rb")
  return file and (compat.closing(file, file.read, 100) or ""):find('^%s*{%s*"checksum"%s*:') ~= nil or false
end

---The columns that a row must bring. Those with no name of their own are only counted: there can be millions.
---@param schema pacile.Schema
---@return string[]
local function input_names(schema)
  local names = {}
  for index, source in ipairs((schema.names or schema.texts) and layout.sources(schema) or {}) do
    names[index] = source.name
  end
  return names
end

---@param model pacile.Model
---@param kind pacile.AnswerKind
---@return table
local function summarize(model, kind)
  local state, steps = models.state(model), {}
  for index, step in ipairs(state.steps) do
    steps[index] = step.kind
  end
  return {
    loss = protocol.of(model.loss).name,
    features = layout.x_columns(inputs.columns(state.schema)),
    inputs = input_names(state.schema),
    [kind.plural] = kind.names(state.schema),
    steps = steps,
    words = heaviest_words(model, WORDS),
    rule = state.rule and state.rule.kind,
    report = model.report,
    certificate = model.certificate and certificates.fields(model.certificate),
  }
end

---A value of a learner's report on one line. Long lists are cut short.
---@param value any
---@return string
local function in_brief(value)
  if type(value) ~= "table" then
    return type(value) == "number" and console.number(value) or tostring(value)
  end
  local parts, keys = {}, not check.is_list(value) and check.sorted_keys(value)
  local count = keys and #keys or #value
  for index = 1, math.min(count, MOST_SHOWN) do
    local item = value[keys and keys[index] or index]
    local text = type(item) == "table" and "(" .. in_brief(item) .. ")" or in_brief(item)
    parts[index] = keys and keys[index] .. " " .. text or text
  end
  return table.concat(parts, ", ") .. (count > MOST_SHOWN and (" and %d more"):format(count - MOST_SHOWN) or "")
end

---@param model pacile.Model
---@param summary table
---@param kind pacile.AnswerKind
local function show(model, summary, kind)
  local rows, report = { { "loss", protocol.of(model.loss).title } }, {}
  for _, name in ipairs { "features", "inputs", kind.plural, "steps", "rule" } do
    local text = in_brief(summary[name] or "")
    rows[#rows + 1] = text ~= "" and { name, text } or nil
  end
  -- A blend's other fields only repeat those of one member.
  for index, member in ipairs(summary.report.members or {}) do
    local settings = check.merge(member)
    settings.name = nil
    report[index] = { in_brief(member.name), in_brief(settings) }
  end
  for _, name in ipairs(report[1] and {} or check.sorted_keys(summary.report)) do
    report[#report + 1] = name ~= "goal_curves" and { name, in_brief(summary.report[name]) } or nil
  end
  local words = { { "for", "the words that weigh most" } }
  for index, entry in ipairs(summary.words or {}) do
    local list = {}
    for place, weighed in ipairs(entry.words) do
      list[place] = weighed.word
    end
    words[index + 1] = { entry.name, table.concat(list, ", ") }
  end
  local tables = { rows }
  tables[#tables + 1] = report[1] and report
  tables[#tables + 1] = summary.words and words
  console.tables(tables)
  console.print("\n" .. console.printable(tostring(model.certificate or "This model has no certificate.")))
end

---@param arguments table
function describe_model.run(arguments)
  local model = console.expect(load.outline(arguments.file))
  local kind = answers.of_loss(protocol.of(model.loss))
  local summary = summarize(model, kind)
  if arguments.json then
    return console.print(json.encode(summary))
  end
  show(model, summary, kind)
end

return describe_model
