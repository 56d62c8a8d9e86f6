-- pacile report MODEL [FILE]
local check = require "pacile.support.check"
local console = require "pacile.command.console"
local files = require "pacile.support.files"
local flags = require "pacile.command.flags"
local input = require "pacile.command.input"
local labelled = require "pacile.command.labelled"
local output = require "pacile.command.output"
local report = require "pacile.tools.report"
local structure = require "pacile.command.structure"

---@type pacile.Subcommand
return {
  declare = function(command)
    command:argument("model", "a saved model with a certificate")
    command:argument("file", "fresh rows with answers, or - for standard input"):args("?")
    command:option("-o --output", "write to this file (default: standard output)"):argname("<html>")
    command:option("--title", "heads the page")
    flags.declare(command, "Verdict", labelled.flags)
  end,
  run = function(arguments)
    local path = arguments.output ~= "-" and arguments.output or nil
    local options = check.merge(labelled.unit_options(arguments, "report"),
      { title = arguments.title, progress = console.progress })
    output.check(path, check.merge(arguments.file and input.paths(arguments) or {}, { model = arguments.model }))
    local model = structure.load_model(arguments.model, arguments)
    if not model.certificate then
      console.stop(arguments.model .. " has no certificate to report on")
    end
    local text = report(model, arguments.file and labelled.read(arguments, model), options)
    if path then
      console.expect(files.write(path, text))
    else
      console.print(text:sub(1, -2))
    end
  end,
}
