-- Usage: real_files.lua [NAME...]
-- Certifies a model of each kind on a public set, and compares `predict`, `predict_one`, `answer` and the export, under
-- each Lua, on every row of the test file. A set without one is learnt from in part, and compared on all its rows.
local exported = require "tests.support.exported"
local json = require "pacile.support.json"
local models = require "pacile.model"
local real_models = require "tests.support.real_models"
local rules = require "pacile.model.rules"

assert(not exported.absent[1], "this needs " .. table.concat(exported.absent, " and "))
io.stdout:setvbuf("line")
for _, case in ipairs(real_models.named(arg)) do
  local model, rows, data = real_models.prepare(case)
  local state, outputs = models.state(model), model:predict(data)
  for index, row in ipairs(rows) do
    local alone, in_batch = model:predict_one(row), rules.of(state).plain(state, outputs, index)
    assert(json.encode { alone } == json.encode { in_batch }, ("%s: row %d differs in a batch"):format(case[1], index))
  end
  exported.check(model, rows)
  print(("%s: %d rows agree under %s"):format(case[1], #rows, table.concat(exported.engines, ", ")))
end
