-- pacile export MODEL
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local export = require "pacile.model.export"
local files = require "pacile.support.files"
local structure = require "pacile.command.structure"

---@type pacile.Subcommand
return {
  reads_data = false,
  declare = function(command)
    command:argument("model", "a saved model")
    command:option("-o --output", "write to this file (default: standard output)")
  end,
  run = function(arguments)
    local output = arguments.output ~= "-" and arguments.output
    if output then
      console.checking_usage(check.value, "--output", output, files.path)
      if files.same(output, arguments.model) then
        console.stop("--output would overwrite the model, and an export can't be loaded back", 2)
      end
      console.expect(files.can_write(output))
    end
    local text = export.text(structure.load_model(arguments.model, arguments))
    if output then
      console.expect(files.write(output, text))
    else
      console.print(text:sub(1, -2))
    end
  end,
}
