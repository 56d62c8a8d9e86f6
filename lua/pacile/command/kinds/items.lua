-- Rows of items: predict writes a line for each item, and evaluate gives the measures of a ranking.
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local inputs = require "pacile.data.inputs"
local lines = require "pacile.command.lines"
local models = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local ranking_metrics = require "pacile.evaluate.ranking_metrics"
local rules = require "pacile.model.rules"

---Each item's rank, or else 1 if it is chosen and 0 if not.
---@param output any
---@param items pacile.ItemRow
---@param ranks boolean
---@return integer[]
local function by_item(output, items, ranks)
  local cells = {}
  for place = 1, items.x:shape() do
    cells[place] = items.left and output[items.left[place]] == items.right[place] and 1 or 0
  end
  for rank, place in ipairs(items.left and {} or type(output) == "table" and output or { output }) do
    cells[place] = ranks and rank or 1
  end
  return cells
end

---@type pacile.Presentation
return {
  copies = true,
  predict = function(model, arguments)
    if arguments.scores or arguments.probabilities or arguments.sample then
      console.stop("a model of items takes no --scores, --probabilities or --sample; each line has its item's score", 2)
    end
    local state, ranks, write = models.state(model), model.loss.name == "ndcg", nil
    local rule, copy = rules.of(state), flags.options(arguments, { copy = { help = "", shape = "list" } }).copy
    input.each_batch(arguments, model, function(rows)
      local cells = {}
      local raw = predict.raw(state, rows)
      predict.over_scores(state, raw, function(scores, first, last)
        local outputs = rules.decide(state, scores, inputs.slice(raw, first, last))
        for row, own in ipairs(scores) do
          local output = rule.plain(state, outputs, row)
          local decided = output and by_item(output, own.items, ranks) or {}
          for place, gain in ipairs(own.gains) do
            cells[#cells + 1] = { own.items.query, gain, decided[place] }
          end
        end
        return {}
      end)
      write = write or lines.writer({ "query", "score", ranks and "rank" or "chosen" }, rawget(rows, "copied_names"),
        arguments.json)
      write(cells, rawget(rows, "copied"))
    end, { answers = false, copy = copy })
  end,

  measure = function(evaluation)
    local depth = protocol.of(evaluation.model.loss).parts.ranks_to
    return { metrics = depth and ranking_metrics(evaluation.outputs, evaluation.data.y, depth > 1 and depth or 10) }
  end,
}
