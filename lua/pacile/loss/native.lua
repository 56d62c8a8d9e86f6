-- What the built-in losses share: their functions come from src/core/loss.
local check = require "pacile.support.check"
local core = require "pacile.core"

---How a built-in loss is made. The catalog lists them.
---@class pacile.LossKind
---@field name string
---@field validators table<string, pacile.Validator>
---@field define fun(settings: table): table its definition, but for the name and the settings
---@field from_data fun(data: table): table the settings that a data set implies
---@field on_items? true it takes rows of items
---@field flags? table<string, string> help for the settings that the command offers
---@field shapes? table<string, string> of those flags, as in command/flags.lua, if not numbers

local native = {}

-- Far above what dense answers allow, and low enough that a damaged model file can't ask for much.
local MAX_SIZE = 1 << 22

native.size = check.required(check.whole(1, MAX_SIZE))
native.size_from_two = check.required(check.whole(2, MAX_SIZE))

---A definition with the functions of one of the C kinds.
---@param kind string
---@param size integer
---@param parameters pacile.Rows?
---@param fields table the rest of the definition
---@return table
function native.define(kind, size, parameters, fields)
  local definition = core.loss.functions(kind, size, parameters)
  definition.plain = fields.output == "class" and core.loss.cell or core.loss.row
  if fields.output ~= "labels" then
    definition.label_scores = nil
  end
  return check.merge(definition, fields)
end

---Lets y itself be the coordinates, for an embedding that is affine in it.
---@param definition table
---@param affine_map fun(): table<integer, number>[], number[] the basis as sparse rows, and the offset
---@return table definition
function native.regress_on_answers(definition, affine_map)
  local basis, offset
  function definition.coordinates(y)
    y = core.matrix.from(y, "y")
    definition.check(y)
    if not offset then
      local rows, constant = affine_map()
      basis = core.matrix.freeze(core.matrix.sparse(rows, definition.dimension))
      offset = core.matrix.freeze(core.matrix.new { constant })
    end
    return y:is_sparse() and y:to_dense() or y, basis, offset
  end
  return definition
end

---@param data table
---@return pacile.Matrix
function native.answers_of(data)
  if not core.matrix.is_matrix(data.y) then
    check.fail("the built-in losses need answers that are rows of numbers; for others use pacile.loss.custom")
  end
  return data.y
end

---A `from_data` that gives one setting the number of columns of y.
---@param setting string
---@return fun(data: table): table
function native.width_as(setting)
  return function(data)
    return { [setting] = select(2, native.answers_of(data):shape()) }
  end
end

---A `from_data` that gives one setting the number of classes.
---@param setting string
---@return fun(data: table): table
function native.classes_as(setting)
  return function(data)
    return { [setting] = data.class_names and #data.class_names or math.ceil(native.answers_of(data):max()) }
  end
end

return native
