-- Rows of items: predict writes a line for each item, and evaluate gives the measures of a ranking.
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local inputs = require "pacile.data.inputs"
local json = require "pacile.support.json"
local layout = require "pacile.data.layout"
local lines = require "pacile.command.lines"
local models = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local ranking_metrics = require "pacile.evaluate.ranking_metrics"
local rules = require "pacile.model.rules"

---What predict says of each item, by the name of its column.
---@type table<string, fun(output: any, items: pacile.ItemRow): any[]>
local COLUMNS = {}

function COLUMNS.rank(places)
  return layout.positions(places)
end

function COLUMNS.chosen(output, items)
  local cells, is_chosen = {}, layout.positions(type(output) == "table" and output or { output })
  for place = 1, items.x:shape() do
    local is_paired = items.left and output[items.left[place]] == items.right[place]
    cells[place] = (is_paired or not items.left and is_chosen[place]) and 1 or 0
  end
  return cells
end

-- A user's own output may be anything, so it stands whole beside the first item.
function COLUMNS.output(output)
  return { json.encode(output) }
end

---@type pacile.Presentation
return {
  copies = true,
  predict = function(model, arguments)
    if arguments.scores or arguments.probabilities or arguments.sample then
      console.stop("a model of items takes no --scores, --probabilities or --sample; each line has its item's score", 2)
    end
    local state, write = models.state(model), nil
    local column = not state.loss_record.settings and "output" or model.loss.name == "ndcg" and "rank" or "chosen"
    local rule, copy = rules.of(state), flags.options(arguments, { copy = { help = "", shape = "list" } }).copy
    input.each_batch(arguments, model, function(rows)
      local cells = {}
      local raw = predict.raw(state, rows)
      predict.over_scores(state, raw, function(scores, first, last)
        local outputs = rules.decide(state, scores, inputs.slice(raw, first, last))
        for row, own in ipairs(scores) do
          local output = rule.plain(state, outputs, row)
          local decided = output and COLUMNS[column](output, own.items) or {}
          for place, gain in ipairs(own.gains) do
            cells[#cells + 1] = { own.items.query, gain, decided[place] }
          end
        end
        return {}
      end)
      write = write or lines.writer({ "query", "score", column }, rawget(rows, "copied_names"),
        arguments.json)
      write(cells, rawget(rows, "copied"))
    end, { answers = false, copy = copy })
  end,

  measure = function(evaluation)
    local depth = protocol.of(evaluation.model.loss).parts.ranks_to
    return { metrics = depth and ranking_metrics(evaluation.outputs, evaluation.data.y, depth > 1 and depth or 10) }
  end,
}
