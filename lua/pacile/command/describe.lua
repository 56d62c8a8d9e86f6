-- pacile describe FILE
local answers = require "pacile.data.answers"
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local describe_model = require "pacile.command.describe_model"
local input = require "pacile.command.input"
local inputs = require "pacile.data.inputs"
local json = require "pacile.support.json"

-- The fields of a kind's summary come in this order, and any others after them.
local FIELDS = { "count", "share", "least", "mean", "greatest" }

---@param data pacile.Data
---@param kind pacile.AnswerKind
---@return table
local function summarize(data, kind)
  local schema = dataset.schema(data)
  local held = inputs.of(schema)
  local x = held.stack and held.stack(dataset.raw(data)[held.name][1]).x or data.x
  return {
    rows = data:size(),
    items = held.stack and x:shape(),
    features = select(2, x:shape()),
    sparse = x:is_sparse(),
    texts = inputs.columns(schema).texts,
    missing_cells = core.matrix.check_cells(x, "x", true),
    [kind.plural] = data.y and kind.summarize(data) or {},
    warnings = data.warnings,
  }
end

---@param entry table
---@return string[]
local function fields_of(entry)
  local fields, rest = {}, check.merge(entry)
  for _, field in ipairs(FIELDS) do
    fields[#fields + 1], rest[field] = rest[field] and field, nil
  end
  rest.name = nil
  return table.move(check.sorted_keys(rest), 1, #check.sorted_keys(rest), #fields + 1, fields)
end

---@param summary table
---@param kind pacile.AnswerKind
local function show(summary, kind)
  local entries = summary[kind.plural]
  local rows = {
    { "rows", summary.rows },
    { "features", ("%d (%s)"):format(summary.features, summary.sparse and "sparse" or "dense") },
    { kind.plural, #entries },
    { "missing cells", summary.missing_cells },
    { "warnings", #summary.warnings },
  }
  if summary.texts then
    table.insert(rows, 3, { "texts", table.concat(summary.texts, ", ") })
  end
  if summary.items then
    table.insert(rows, 2, { "items", summary.items })
  end
  local singular = kind.plural:gsub("ies$", "y"):gsub("sses$", "ss"):gsub("([^s])s$", "%1")
  local headings = { count = kind.counted or "rows" }
  console.tables { rows, entries[1] and console.rows(singular, entries, fields_of(entries[1]), headings) }
  for index, warning in ipairs(summary.warnings) do
    console.print((index == 1 and "\n" or "") .. "warning: " .. console.printable(warning))
  end
end

---@type pacile.Subcommand
return {
  runs_model = false,
  declare = function(command)
    command:argument("file", "the data or a model, or - for data on standard input")
    command:flag("--json", "print the description as JSON")
  end,
  run = function(arguments)
    if describe_model.is_model(arguments.file) then
      return describe_model.run(arguments)
    end
    local data = input.read(arguments)
    local kind = answers.of_data(data)
    local summary = summarize(data, kind)
    if arguments.json then
      return console.print(json.encode(summary))
    end
    show(summary, kind)
  end,
}
