-- A set of classes: the best guess, and every class whose probability reaches a threshold.
-- Its outputs have a column of zeros and ones for each class.
local check = require "pacile.support.check"
local core = require "pacile.core"
local decoder = require "pacile.model.rules.decoder"
local export = require "pacile.model.rules.export"
local json = require "pacile.support.json"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"

local set = {
  gives_sets_or_abstains = true,
  export = export,
  saved = {
    goal = check.required(check.one_of("coverage")),
    asked = check.required(check.probability),
    threshold = check.required(check.number),
    thresholds = check.list_of(check.number),
  },
  columns = decoder.columns,
}

---@param classes pacile.Matrix
---@param count integer
---@return pacile.Matrix a column for each class, with 1 in the rows that have it
function set.indicators(classes, count)
  local ones = core.matrix.zeros(classes:shape(), 1) + 1
  return core.codec.join_sparse(ones, core.matrix.join { classes:to_dense(), ones }, count)
end

---What the threshold is compared with: each class's probability or given score, and the most for the guess.
---@param state pacile.ModelState
---@param scores pacile.Matrix
---@return pacile.Matrix
function set.confidences(state, scores)
  local chances, most = probabilities.or_scores(state, scores), state.head.kind == "given" and 1e300 or 1
  local is_guess = set.indicators(decoder.decide(state, scores), (select(2, chances:shape())))
  return core.matrix.multiply_cells(1 - is_guess, chances):add_scaled(is_guess, most)
end

function set.validate(_, state)
  local loss = protocol.of(state.loss)
  if loss.output ~= "class" or not probabilities.exist_for(loss) then
    check.fail("a model for the %s can't give sets of classes", loss.title)
  end
end

function set.decide(state, scores, thresholds)
  local confidences, by_class = set.confidences(state, scores), not thresholds and state.rule.thresholds
  return by_class and core.matrix.at_least(confidences:transpose(), core.matrix.column(by_class)):transpose()
    or core.matrix.at_least(confidences, thresholds or state.rule.threshold)
end

function set.plain(_, outputs, row)
  local classes = {}
  for class, cell in ipairs(outputs:row(row)) do
    classes[#classes + 1] = cell == 1 and class or nil
  end
  return classes
end

function set.in_words(state, classes)
  local names = {}
  for index, class in ipairs(classes) do
    names[index] = decoder.in_words(state, class)
  end
  return names
end

-- A cell that is a list in JSON, and one text in CSV.
local LIST = {
  __tostring = function(names)
    -- Names with the marks of a list would not read back from between bars.
    return table.concat(names):find("[][(){},;|'\"]") and json.encode(names) or table.concat(names, "|")
  end,
}

function set.cells(state, classes)
  return { setmetatable(set.in_words(state, classes), LIST) }
end

return set --[[@as pacile.RuleKind|table]]
