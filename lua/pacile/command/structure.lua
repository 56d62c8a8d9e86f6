-- The flag --structure, which names a Lua file with a user's own loss, and the saved models that may need one.
local console = require "pacile.command.console"
local load = require "pacile.model.load"
local new_structure = require "pacile.loss.structure"

local structure = {}

---@param arguments table
---@return pacile.Loss?
function structure.loss(arguments)
  return arguments.structure
    and console.checking_usage(new_structure, (console.expect(loadfile(arguments.structure, "t"))()))
end

---@param path string
---@param arguments table
---@return pacile.Model
function structure.load_model(path, arguments)
  local model, problem = load.file(path, { loss = structure.loss(arguments) })
  return (console.expect(model, problem and (problem:gsub("{ loss = %.%.%. }", "%0, or a structure as --structure"))))
end

return structure
