-- Usage: serving_work.lua NAME MODEL ROWS. For serving.lua: it certifies a model, writes its export and some rows, and
-- prints the seconds and the bytes of garbage of one `answer`.
local export = require "pacile.model.export"
local real_models = require "tests.support.real_models"
local scratch = require "tests.support.scratch"

local ROWS, LAST = 1000, { target = -1 }
local CASES = {
  german = { "", "tables/german.csv", LAST },
  phoneme = { "", "tables/phoneme.csv", LAST },
  mammography = { "", "tables/mammography.csv", LAST },
  wine = { "", "tables/winequality-white.csv", LAST },
  diamonds = { "", "tables/diamonds.csv", { target = "cut" } },
  emotions = { "", "emotions.arff", {}, function() return { kernel = "linear" } end },
}

local model, all = real_models.prepare(CASES[arg[1]] or real_models.named({ arg[1] })[1])
local rows = {}
for index = 1, ROWS do
  rows[index] = all[index * 7919 % #all + 1]
end
scratch.write(arg[2], model:export())
scratch.write(arg[3], export.chunk(rows))

local function seconds_a_row()
  local start = os.clock()
  for index = 1, ROWS do
    model:answer(rows[index])
  end
  return (os.clock() - start) / ROWS
end

all = nil -- luacheck: ignore 311
collectgarbage()
local least, stop = seconds_a_row(), os.clock() + 0.4
repeat
  least = math.min(least, seconds_a_row())
until os.clock() > stop
collectgarbage("stop")
local before = collectgarbage("count")
seconds_a_row()
print(least, (collectgarbage("count") - before) * 1024 / ROWS)
