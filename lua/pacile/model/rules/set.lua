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

---What the threshold is compared with: each class's probability or given score, and the most for the guess.
---@param state pacile.ModelState
---@param scores pacile.Matrix
---@return pacile.Matrix
function set.confidences(state, scores)
  local chances, most = probabilities.or_scores(state, scores), state.head.kind == "given" and 1e300 or 1
  for row, guess in ipairs(decoder.decide(state, scores):column(1)) do
    chances:set(row, guess, most)
  end
  return chances
end

function set.validate(_, state)
  local loss = protocol.of(state.loss)
  if loss.output ~= "class" or not probabilities.exist_for(loss) then
    check.fail("a model for the %s can't give sets of classes", loss.title)
  end
end

function set.decide(state, scores, thresholds)
  local confidences, outputs = set.confidences(state, scores), {}
  local by_class = not thresholds and state.rule.thresholds or {}
  for row = 1, confidences:shape() do
    local cells, threshold = confidences:row(row), thresholds and thresholds[row] or state.rule.threshold
    for class = 1, #cells do
      cells[class] = cells[class] >= (by_class[class] or threshold) and 1 or 0
    end
    outputs[row] = cells
  end
  return core.matrix.new(outputs)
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
