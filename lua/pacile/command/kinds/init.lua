-- What the command does differently for each kind of answers. To add one, write its module and list it here.
local answers = require "pacile.data.answers"
local protocol = require "pacile.loss.protocol"

---@class pacile.Evaluation
---@field model pacile.Model
---@field data pacile.Data in the model's columns
---@field outputs any the model's, for those rows
---@field per_label? boolean

---@class pacile.Presentation
---@field measure? fun(evaluation: pacile.Evaluation): table more fields for evaluate's results, such as `metrics`
---@field tables? fun(results: table): any[][][] what evaluate prints below its summary: rows of texts and numbers
---@field predict? fun(model: pacile.Model, arguments: table) in place of a line for each row
---@field copies? boolean that takes --copy

local kinds = {}

---By the name of the kind. The rest need nothing of their own.
---@type table<string, pacile.Presentation>
local PRESENTATIONS = {
  class = require "pacile.command.kinds.classes",
  items = require "pacile.command.kinds.items",
  labels = require "pacile.command.kinds.labels",
  pairs = require "pacile.command.kinds.items",
  quantity = require "pacile.command.kinds.quantities",
  sequence = require "pacile.command.kinds.sequences",
  tree = require "pacile.command.kinds.trees",
}

---@param model pacile.Model
---@return pacile.Presentation
function kinds.of(model)
  return PRESENTATIONS[answers.of_loss(protocol.of(model.loss)).name] or {}
end

return kinds
