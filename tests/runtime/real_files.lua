-- Usage: real_files.lua [NAME...]
-- Certifies a model of each kind on a public set, and compares its export with model:answer on every row of the test
-- file, under each Lua. A set without a test file is learnt from in part, and compared on all its rows.
local exported = require "tests.support.exported"
local real_models = require "tests.support.real_models"

assert(not exported.absent[1], "this needs " .. table.concat(exported.absent, " and "))
io.stdout:setvbuf("line")
for _, case in ipairs(real_models.named(arg)) do
  local model, rows = real_models.prepare(case)
  exported.check(model, rows)
  print(("%s: %d rows agree under %s"):format(case[1], #rows, table.concat(exported.engines, ", ")))
end
