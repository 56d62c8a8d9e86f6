-- A tag for each token: predict writes the input back with the tags, and evaluate counts tokens and spans.
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local core = require "pacile.core"
local input = require "pacile.command.input"
local json = require "pacile.support.json"
local layout = require "pacile.data.layout"
local span_metrics = require "pacile.evaluate.span_metrics"
local spans = require "pacile.data.spans"

-- What stands for each tag of a sequence that the model declines to answer.
local NO_TAG = "_"

---@class pacile.Tagged
---@field tags? string[]
---@field probabilities? number[] of those tags

---@param model pacile.Model
---@param arguments table
---@return fun(rows: pacile.Data): any
local function predictor(model, arguments)
  local seed = arguments.seed
    and console.checking_usage(check.value, "--seed", tonumber(arguments.seed) or arguments.seed, check.seed)
  local options = { rng = seed and core.rng.new(seed), per_row = true }
  return function(rows)
    return arguments.sample and model:sample(rows, options)[1] or model:predict(rows)
  end
end

---@param outputs (string[]|false)[]
---@param marginals? pacile.Matrix[]
---@param columns table<string, integer> each tag's, in those
---@return pacile.Tagged[]
local function gather(outputs, marginals, columns)
  local results = {}
  for row, tags in ipairs(outputs) do
    results[row] = { tags = tags or nil }
    if tags and marginals then
      results[row].probabilities = {}
      for place, tag in ipairs(tags) do
        results[row].probabilities[place] = marginals[row]:get(place, columns[tag])
      end
    end
  end
  return results
end

---@param echo pacile.Echo
---@param results pacile.Tagged[]
---@param names string[] of the columns to add
---@return string[]
local function with_tags(echo, results, names)
  local texts = {}
  for row, result in ipairs(results) do
    for _, line in ipairs(echo.lines[row]) do
      local cells = line.is_header and names or line.token and { result.tags and result.tags[line.token] or NO_TAG }
      if line.token and names[2] then
        cells[2] = result.tags and core.format_number(result.probabilities[line.token], "g", 4) or NO_TAG
      end
      texts[#texts + 1] = cells and echo.rewrite(line.text, cells, names) or line.text:sub(1, -2)
    end
  end
  return texts
end

---@param rows pacile.Data
---@param results pacile.Tagged[]
---@param are_records boolean each row was a record of JSON, so one without tokens is due an answer too
---@return string[]
local function as_json(rows, results, are_records)
  local texts = {}
  for row, result in ipairs(results) do
    local words = rows.tokens[row]
    local record = { tags = result.tags, probabilities = result.probabilities }
    record.tokens = words[1] and table.move(words, 1, #words, 1, {})
    texts[#texts + 1] = (words[1] or words.numbers or are_records) and json.encode(record) or nil
  end
  return texts
end

---@type pacile.Presentation
---@param sequences string[][]
---@return string[]
local function tags_in(sequences)
  local seen = {}
  for _, tags in ipairs(sequences) do
    for _, tag in ipairs(tags) do
      seen[tag] = true
    end
  end
  return check.sorted_keys(seen)
end

return {
  predict = function(model, arguments)
    if arguments.scores then
      console.stop("a model of sequences has no label scores; --probabilities gives each tag's chance", 2)
    end
    local names = { "predicted", arguments.probabilities and "probability" or nil }
    local predict, columns = predictor(model, arguments), layout.positions(model.tag_names or {})
    input.each_batch(arguments, model, function(rows)
      local results = gather(predict(rows), arguments.probabilities and model:probabilities(rows) or nil, columns)
      local echo = rawget(rows, "echo")
      local texts = echo and not arguments.json and with_tags(echo, results, names) or as_json(rows, results, not echo)
      console.print_batch(texts)
    end)
  end,

  measure = function(evaluation)
    local report = span_metrics(evaluation.outputs, evaluation.data.y)
    local results = { tokens = report.tokens, metrics = { token_accuracy = report.token_accuracy } }
    if not spans.stray(evaluation.model.tag_names or tags_in(evaluation.data.y)) then
      results.spans = report.types
      for _, name in ipairs { "precision", "recall", "f1" } do
        results.metrics["span_" .. name] = report[name]
      end
    end
    return results
  end,

  tables = function(results)
    local types = results.spans or {}
    return { types[1] and console.rows("span", types, { "support", "predicted", "precision", "recall", "f1" }) }
  end,
}
