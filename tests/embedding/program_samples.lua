-- Calls to the functions of programs, for samples.lua to record. tests/safety/program_spec.lua damages each operation.
local core = require "pacile.core"
local operations = require "pacile.math.operations"
local pacile = require "pacile"

return function()
  local rng = pacile.rng(1)
  local raw, x = { kind = "raw", width = 3, is_sparse = true }, rng:normal(4, 3)
  local program = core.program.new(operations.in_order(operations.product(raw, rng:normal(2, 3), rng:normal(1, 2))))
  program:run(x)
  program:run(x:to_sparse(), x)
  local method = program:method {
    model = program,
    general = rawequal,
    rounds = true,
    decode = core.loss.functions("multiclass", 2).decode,
    words = { "yes", "no" },
    names = { size = 1, colour = { 2, red = 1, blue = 2 }, note = false },
    sources = core.matrix.new { { 0, 0 }, { 2, 1 } },
    reads_decimals = true,
  }
  method(program, { size = "2.5", colour = "red", note = 1 })
  method(program, x:select_rows { 1 })
  core.loss.is_decoder(method)
end
