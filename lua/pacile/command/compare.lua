-- pacile compare A B FILE
local check = require "pacile.support.check"
local compare = require "pacile.certify.compare"
local console = require "pacile.command.console"
local flags = require "pacile.command.flags"
local labelled = require "pacile.command.labelled"
local structure = require "pacile.command.structure"

local OPTIONS = { delta = { help = "the chance that the interval is wrong (default: 0.05)", shape = "number" } }

return {
  declare = function(command)
    command:argument("first", "a saved model")
    command:argument("second", "another")
    command:argument("file", "the data, with labels, or - for standard input")
    command:flag("--json", "print the comparison as JSON")
    flags.declare(command, "Comparison", check.merge(OPTIONS, labelled.flags))
  end,
  run = function(arguments)
    local options = flags.options(arguments, OPTIONS)
    console.checking_usage(check.settings, "compare", options, compare.validators)
    local models = { structure.load_model(arguments.first, arguments),
      structure.load_model(arguments.second, arguments) }
    options = check.merge(options, labelled.unit_options(arguments, "compare"), { progress = console.progress })
    local comparison = compare.of_rows(models, labelled.read_for_each(arguments, models), options)
    console.print(arguments.json and comparison:to_json() or console.printable(tostring(comparison)))
  end,
}
