-- The kinds of answers. To add one, write its module and list it here.
local dataset = require "pacile.data.dataset"
local items = require "pacile.data.answers.items"

---@class pacile.AnswerKind
---@field name string the `output` of the losses on such answers
---@field plural string what a list of their names is called
---@field counted? string what the counts in its summary are of, if not rows
---@field default_loss string
---@field learner? string the one to which `learner.auto` leaves such answers
---@field holds fun(schema: pacile.Schema, y: any): boolean whether a data set's answers are of this kind
---@field names fun(schema: pacile.Schema): string[]
---@field in_words fun(schema: pacile.Schema, output: any): any one plain output, as `model:answer` gives it
---The names, if `in_words` just gives that of a class's number, or those of the cells that are not 0.
---@field words? fun(schema: pacile.Schema): string[]?
---@field cells fun(schema: pacile.Schema, output: any): any[] the same as a line of a table, under the label names
---@field text_of? fun(answer: any): string equal for equal answers, where y is a list
---@field export? fun(schema: pacile.Schema): pacile.RuntimeModule see model/export/outputs.lua
---@field summarize fun(data: pacile.Data): table[] a record for each name

local answers = {}

---The first that holds is a data set's kind.
---@type pacile.AnswerKind[]
answers.kinds = {
  items.pairs,
  items.items,
  (require "pacile.data.answers.trees"),
  (require "pacile.data.answers.sequences"),
  (require "pacile.data.answers.classes"),
  (require "pacile.data.answers.quantities"),
  (require "pacile.data.answers.values"),
  (require "pacile.data.answers.labels"),
  (require "pacile.data.answers.rankings"),
}

local by_name = {}
for _, kind in ipairs(answers.kinds) do
  by_name[kind.name] = kind
end

---@param data pacile.Data a checked data set
---@return pacile.AnswerKind
function answers.of_data(data)
  for _, kind in ipairs(answers.kinds) do
    if kind.holds(dataset.schema(data), data.y) then
      return kind
    end
  end
  return by_name.labels
end

---@param loss { output: string }
---@return pacile.AnswerKind
function answers.of_loss(loss)
  return by_name[loss.output]
end

return answers
