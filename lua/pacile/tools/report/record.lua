-- The last part of a report: what it takes to repeat the run, and to compute the bound again.
local check = require "pacile.support.check"
local core = require "pacile.core"
local html = require "pacile.tools.report.html"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local map = require("pacile.math.batch").map
local models = require "pacile.model"
local version = require "pacile.support.version"

local element = html.element

local MOST_LISTED = 30

---A plain value as Lua writes it, with long lists cut short.
---@param value any
---@return string
local function literal(value)
  if type(value) ~= "table" then
    return type(value) == "number" and core.format_number(value) or type(value) == "string" and ("%q"):format(value)
      or core.matrix.is_matrix(value) and literal(value:to_table()) or tostring(value)
  end
  local keys, parts = not check.is_list(value) and check.sorted_keys(value), {}
  for index = 1, math.min(#(keys or value), MOST_LISTED) do
    parts[index] = keys and keys[index] .. " = " .. literal(value[keys[index]]) or literal(value[index])
  end
  parts[#parts + 1] = #(keys or value) > MOST_LISTED and ("and %d more"):format(#(keys or value) - MOST_LISTED) or nil
  return "{ " .. table.concat(parts, ", ") .. " }"
end

---@param list? string[]
---@return string?
local function names(list)
  return list and list[1] and table.concat(list, ", ", 1, math.min(#list, MOST_LISTED))
    .. (#list > MOST_LISTED and (" and %d more"):format(#list - MOST_LISTED) or "")
end

---@param settings? table
---@return pacile.Html?
local function code(settings)
  return settings and next(settings) and element("code", (literal(settings):sub(3, -3)))
end

---@param inequality pacile.Inequality
---@return string
local function program(inequality)
  local evidence = literal(inequality.evidence)
  return ("print(require(\"pacile\").bound.%s(%s)(%s))"):format(inequality.name, literal(inequality.settings),
    #evidence < 200 and not evidence:find(" more") and evidence
    or '\n  require("pacile").load("model.json").certificate.inequality.evidence')
end

---@param model pacile.Model
---@return pacile.Html
return function(model)
  local state, certificate = models.state(model), model.certificate --[[@as pacile.Certificate]]
  local schema = inputs.of(state.schema).stack and inputs.columns(state.schema) or state.schema
  local range = certificate.range
  local columns = map((schema.names or schema.texts) and layout.sources(schema) or {}, function(source)
    return source.name
  end)
  local asked, learners, ignored = {}, {}, {}
  local pair = type(state.schema.pair) == "table" and state.schema.pair or nil
  local is_listed = layout.positions { state.schema.query or "", table.unpack(pair --[[@as string[] ]] or {}) }
  for _, name in ipairs(not schema.given and schema.ignored or {}) do
    ignored[#ignored + 1] = not is_listed[name] and name or nil
  end
  ignored[#ignored + 1] = schema.by_only
  for _, member in ipairs(state.report.members or {}) do
    learners[member.name] = true
  end
  for _, goal in ipairs(certificate.goals) do
    asked[goal.name] = goal.asked
  end
  local lines = {}
  for indent, line in tostring(certificate):gmatch("( *)([^\n]+)") do
    lines[#lines + 1] = element(#indent > 2 and "div.further" or #indent > 0 and "div.under" or "div", line)
  end
  return html.section("To repeat the run", {
    element("p.lead", "The same rows and settings, on the same build and number of threads, give the same model, "
      .. "whose file starts with this checksum. A setting that is not listed here is not kept with the model."),
    html.definitions {
      { "Checksum", rawget(state.head, "predictor") and "None, as the predictor is the user's own and has no file"
        or element("code", model:encode():match('^{"checksum":"(.-)"')) },
      { "Answers in", names(schema.target and { schema.target } or schema.tags and { schema.tags } or schema.labels) },
      { "Inputs", names(columns --[[@as string[] ]]) or schema.width > 0 and schema.width .. " columns" },
      { "Reading", code(check.merge(schema.cell_options or {}, schema.given or {},
        { groups = schema.groups, time = schema.time, by = certificate.by, query = state.schema.query,
          pair = pair, ignore = ignored[1] and ignored })) },
      { "Loss", element("code", certificate.loss .. " " .. literal(state.loss_record.settings or {})) },
      { "Certifying", code { method = certificate.method, delta = certificate.delta, seed = certificate.seed,
        goal = next(asked) and asked, positive = certificate.goal and certificate.goal.positive,
        per_label = certificate.labels and true } },
      { "Learners", names(check.sorted_keys(learners)) },
      { "Report by", "pacile " .. version },
    },
    element("p.lead", { "This line of Lua computes the bound again from the evidence",
      (range[1] ~= 0 or range[2] ~= 1) and (", as a share of the way from %s to %s"):format(literal(range[1]),
        literal(range[2])), ":" }),
    element("pre", program(certificate.inequality)),
    element("p.lead", "The certificate, in its own words:"),
    element("div.own", lines),
  })
end
