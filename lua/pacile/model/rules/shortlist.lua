-- A short list of a row's items, in place of one choice. Its outputs are lists of places.
local check = require "pacile.support.check"
local core = require "pacile.core"
local decoder = require "pacile.model.rules.decoder"
local export = require "pacile.model.rules.export"
local list_of = require("pacile.runtime.items.shortlist")()
local map = require("pacile.math.batch").map
local parts = require "pacile.loss.parts"
local protocol = require "pacile.loss.protocol"
local runtime_module = require "pacile.support.runtime_module"
local set = require "pacile.model.rules.set"

-- The confidence of the best items, which every list has.
local ALWAYS = 1e300

local shortlist = {
  gives_sets_or_abstains = true,
  saved = set.saved,
  columns = decoder.columns,
  in_words = decoder.in_words,
  cells = decoder.cells,
}

local covering = {}
shortlist.covering = covering --[[@as pacile.Covering]]

function covering.suits(loss)
  return loss.name == "choice" and loss.settings ~= nil
end

function covering.confidences(scored)
  local structure = protocol.of(scored.state.loss).parts --[[@as pacile.Structure]]
  return core.matrix.column(map(scored.scores, function(scores, row)
    local best, best_right = -math.huge, -math.huge
    for place, is_right in ipairs(parts.targets(structure, scored.y[row], scores.items)) do
      best = math.max(best, scores.gains[place])
      best_right = is_right == 1 and math.max(best_right, scores.gains[place]) or best_right
    end
    return best_right == best and ALWAYS or best_right
  end))
end

function covering.sizes(lists)
  return core.matrix.column(map(lists, rawlen))
end

function covering.mean_sizes(scored, thresholds)
  local scores, means = scored.scores, {}
  for _, own in ipairs(scores) do
    local places = list_of(own, -math.huge)
    for index, threshold in ipairs(thresholds) do
      local length, least = 1, math.min(threshold, own.gains[places[1]])
      while places[length + 1] and own.gains[places[length + 1]] >= least do
        length = length + 1
      end
      means[index] = (means[index] or 0) + length / #scores
    end
  end
  return means
end

function shortlist.validate(_, state)
  if not covering.suits(protocol.of(state.loss)) then
    check.fail("a model for the %s can't give short lists of items", protocol.of(state.loss).title)
  end
end

function shortlist.decide(state, scores, thresholds)
  local lists = {}
  for row, own in ipairs(scores) do
    lists[row] = list_of(own, thresholds and thresholds:get(row, 1) or state.rule.threshold)
  end
  return lists
end

function shortlist.export(state, outputs)
  return export(state, outputs, runtime_module.new("pacile.runtime.items.shortlist"))
end

function shortlist.plain(_, outputs, row)
  return outputs[row]
end

return shortlist --[[@as pacile.RuleKind|table]]
