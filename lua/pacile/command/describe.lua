-- pacile describe FILE
local console = require "pacile.command.console"
local core = require "pacile.core"
local input = require "pacile.command.input"
local json = require "pacile.support.json"

---How many rows have each label, or each class.
---@param data pacile.Data
---@return { name: string, count: integer, share: number }[]
local function frequencies(data)
  if data.y == nil then
    return {}
  end
  local names, counts, entries = data.class_names or data.label_names, {}, {}
  if data.class_names then
    for _, class in ipairs(data.y:column(1)) do
      counts[class] = (counts[class] or 0) + 1
    end
  else
    counts = select(3, core.features.summarize(data.y)):row(1)
  end
  for index, name in ipairs(names) do
    local count = math.floor(counts[index] or 0)
    entries[index] = { name = name, count = count, share = count / data:size() }
  end
  return entries
end

---@param data pacile.Data
---@return table
local function summarize(data)
  local rows, features = data.x:shape()
  return {
    rows = rows,
    features = features,
    sparse = data.x:is_sparse(),
    missing_cells = core.matrix.check_cells(data.x, "x", true),
    [data.class_names and "classes" or "labels"] = frequencies(data),
    warnings = data.warnings,
  }
end

---@param summary table
local function show(summary)
  local entries, kind = summary.classes or summary.labels, summary.classes and "classes" or "labels"
  console.table {
    { "rows", console.number(summary.rows) },
    { "features", ("%d (%s)"):format(summary.features, summary.sparse and "sparse" or "dense") },
    { kind, console.number(#entries) },
    { "missing cells", console.number(summary.missing_cells) },
    { "warnings", console.number(#summary.warnings) },
  }
  if #entries > 0 then
    local rows = { { summary.classes and "class" or "label", "rows", "share" } }
    for index, entry in ipairs(entries) do
      rows[index + 1] = { entry.name, console.number(entry.count), console.number(entry.share) }
    end
    console.print("")
    console.table(rows)
  end
  for index, warning in ipairs(summary.warnings) do
    console.print((index == 1 and "\n" or "") .. "warning: " .. console.printable(warning))
  end
end

return {
  name = "describe",
  summary = "Show a data file's shape, label frequencies, missing cells and warnings.",
  declare = function(command)
    command:argument("file", "the data, or - for standard input")
    command:flag("--json", "print the description as JSON")
  end,
  run = function(arguments)
    local summary = summarize(input.read(arguments))
    if arguments.json then
      return console.print(json.encode(summary))
    end
    show(summary)
  end,
}
