-- The built-in losses. To add one, write its module and list it here.
local answers = require "pacile.data.answers"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local items = require "pacile.loss.items"
local protocol = require "pacile.loss.protocol"
local sequences = require "pacile.loss.sequences"

---@type pacile.LossKind[]
local KINDS = {
  (require "pacile.loss.hamming"),
  (require "pacile.loss.zero_one"),
  (require "pacile.loss.multiclass"),
  (require "pacile.loss.ordinal"),
  (require "pacile.loss.f1"),
  (require "pacile.loss.top_k"),
  (require "pacile.loss.hierarchy"),
  (require "pacile.loss.ndcg"),
  (require "pacile.loss.permutation"),
  (require "pacile.loss.absolute"),
  (require "pacile.loss.given"),
  items.choice,
  items.matching,
  sequences.token,
  sequences.span,
  sequences.sequence,
  (require "pacile.loss.attachment"),
}

local catalog = {
  names = {}, ---@type string[]
  flags = {}, ---@type table<string, pacile.Flag> the settings that the command offers
  on_items = {}, ---@type table<string, true?> those that take rows of items
  constructors = {}, ---@type table<string, fun(settings: table): pacile.Loss>
}

local by_name = {}

for index, kind in ipairs(KINDS) do
  catalog.names[index], by_name[kind.name] = kind.name, kind
  catalog.on_items[kind.name] = kind.on_items
  for setting, help in next, kind.flags or {} do
    catalog.flags[setting] = { help = catalog.flags[setting] and catalog.flags[setting].help .. "; " .. help or help,
      shape = (kind.shapes or {})[setting] or "numbers" }
  end
  catalog.constructors[kind.name] = function(given)
    local settings = check.settings("pacile.loss." .. kind.name, given, kind.validators)
    return protocol.new(check.merge({ name = kind.name, settings = settings }, kind.define(settings)))
  end
end

---A built-in loss by name, with the settings that are not given taken from a data set.
---@param name string
---@param settings table?
---@param data table
---@return pacile.Loss
function catalog.for_data(name, settings, data)
  if not by_name[name] then
    check.fail("there is no built-in loss %s%s", check.show(name), check.suggest(name, catalog.names))
  end
  return catalog.constructors[name](check.merge(by_name[name].from_data(data), settings or {}))
end

---@param data table
---@return pacile.Loss
function catalog.default(data)
  local has_losses = (dataset.schema(data).given or {}).row_loss
  return catalog.for_data(has_losses and "given" or answers.of_data(data).default_loss, nil, data)
end

return catalog
