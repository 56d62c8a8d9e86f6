-- Dependency trees: predict fills in HEAD and DEPREL, and evaluate gives the attachment scores over all the words.
local attachment = require "pacile.loss.attachment"
local console = require "pacile.command.console"
local input = require "pacile.command.input"
local json = require "pacile.support.json"

---@param rows pacile.Data
---@param outputs (pacile.Tree|false)[]
---@param as_json? boolean
---@return string[]
local function lines_of(rows, outputs, as_json)
  local echo, texts = rawget(rows, "echo"), {}
  for row, tree in ipairs(outputs) do
    local words = rows.tokens[row]
    for _, line in ipairs(as_json and {} or echo.lines[row]) do
      local word = line.token
      texts[#texts + 1] = word and echo.rewrite(line.text, { tostring(tree and tree[word] or "_"),
        tree and tree.labels and tree.labels[word] or "_" }, { "HEAD", "DEPREL" }) or line.text:sub(1, -2)
    end
    texts[#texts + 1] = as_json and words[1] and json.encode { tokens = table.move(words, 1, #words, 1, {}),
      heads = tree and table.move(tree, 1, #words, 1, {}) or nil, labels = tree and tree.labels or nil } or nil
  end
  return texts
end

---@type pacile.Presentation
return {
  predict = function(model, arguments)
    if arguments.scores or arguments.probabilities or arguments.sample then
      console.stop("a parser takes no --scores, --probabilities or --sample", 2)
    end
    input.each_batch(arguments, model, function(rows)
      console.print_batch(lines_of(rows, model:predict(rows), arguments.json))
    end)
  end,

  measure = function(evaluation)
    local words, attached, labelled, are_labelled = 0, 0, 0, true
    for row, tree in ipairs(evaluation.data.y) do
      local output = evaluation.outputs[row]
      are_labelled = are_labelled and tree.labels ~= nil and output.labels ~= nil
      words, attached = words + #tree, attached + attachment.right_words(output, tree, false)
      labelled = labelled + attachment.right_words(output, tree, are_labelled)
    end
    return { tokens = words, metrics = { uas = attached / words, las = are_labelled and labelled / words or nil } }
  end,
}
